version: 1
name: deploy-model
title: Deploy model
description: Rolls a model's version out to a service, and ends when it answers. What is left empty stays as the service has it.
category: Serving
icon: deployment
kind: deploy

arguments:
  - name: model
    label: Model
    type: text
    required: true
    group: Service
    help: The output of Register model, or NAME@NUMBER or NAME@ALIAS.
  - name: service
    label: Service
    type: text
    group: Service
    help: It is made if it is new. Empty means the model's name.
  - name: mode
    label: Traffic
    type: choice
    choices: [replace, canary, shadow]
    default: replace
    group: Service
    help: A canary answers a part of the requests, and a shadow only gets copies. A service's first version gets all.
  - name: percent
    label: Percentage
    type: number
    minimum: '0'
    maximum: '100'
    group: Service
    help: Of the requests, for a canary or a shadow.
  - name: min_replicas
    label: Least replicas
    type: number
    integer: true
    minimum: '0'
    maximum: '200'
    group: Replicas
    help: With 0, an idle service has none.
  - name: max_replicas
    label: Most replicas
    type: number
    integer: true
    minimum: '1'
    maximum: '200'
    group: Replicas
    help: It grows to so many under load.
  - name: cpu
    label: CPU of a replica
    type: text
    group: Replicas
    help: Such as 2 or 500m.
  - name: memory
    label: Memory of a replica
    type: text
    group: Replicas
    help: Such as 4Gi.
  - name: gpu
    label: GPUs of a replica
    type: text
    group: Replicas
    help: A number of devices, or a fraction such as 0.25.
  - name: settings
    label: Other settings
    type: json
    group: Replicas
    help: 'Any field of the API''s deployment, such as {"server": "triton"}.'

outputs:
  - name: url
    label: Address
    kind: value
    help: The service's, which stays the same from version to version.
  - name: service
    label: Service
    kind: value
    help: Its name.
  - name: revision
    label: Revision
    kind: value
    help: The number of this deployment.

translations:
  zh:
    title: 部署模型
    description: 把模型的一个版本发布到推理服务，能够响应后任务即结束。留空的项沿用服务现有的设置。
    category: 模型服务
    groups.Service: 服务
    groups.Replicas: 副本
    arguments.model.label: 模型
    arguments.model.help: “注册模型”的输出，或 NAME@版本号、NAME@别名。
    arguments.service.label: 服务
    arguments.service.help: 不存在时会自动创建。留空则使用模型的名称。
    arguments.mode.label: 流量
    arguments.mode.help: 金丝雀处理一部分请求，影子只接收请求的副本。服务的第一个版本接收全部请求。
    arguments.mode.choices.replace: 替换
    arguments.mode.choices.canary: 金丝雀
    arguments.mode.choices.shadow: 影子
    arguments.percent.label: 百分比
    arguments.percent.help: 金丝雀或影子所占请求的比例。
    arguments.min_replicas.label: 最少副本数
    arguments.min_replicas.help: 为 0 时，空闲的服务不保留副本。
    arguments.max_replicas.label: 最多副本数
    arguments.max_replicas.help: 负载升高时最多扩容到该数量。
    arguments.cpu.label: 每个副本的 CPU
    arguments.cpu.help: 例如 2 或 500m。
    arguments.memory.label: 每个副本的内存
    arguments.memory.help: 例如 4Gi。
    arguments.gpu.label: 每个副本的 GPU
    arguments.gpu.help: 设备的数量，或 0.25 这样的小数。
    arguments.settings.label: 其他设置
    arguments.settings.help: 'API 中部署请求的任意字段，例如 {"server": "triton"}。'
    outputs.url.label: 地址
    outputs.url.help: 服务的地址，不随版本变化。
    outputs.service.label: 服务
    outputs.service.help: 服务的名称。
    outputs.revision.label: 修订号
    outputs.revision.help: 本次部署的编号。
