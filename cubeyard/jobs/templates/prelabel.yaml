version: 1
name: prelabel
title: Pre-label
description: Has a service's model label the items that no person has. Its labels are marked as the model's.
category: Data
icon: thunderbolt
kind: prelabel

arguments:
  - name: labelling
    label: Labelling project
    type: text
    group: Items
    required: true
    help: Its name in this project.
  - name: again
    label: Again
    type: boolean
    group: Items
    default: "false"
    help: Also replaces what a model has said before.
  - name: limit
    label: Most items
    type: number
    integer: true
    minimum: '0'
    group: Items
    help: By default all.
  - name: service
    label: Service
    type: text
    group: Model
    required: true
    help: Its name, as Deploy model gives it.
  - name: threshold
    label: Least score
    type: number
    minimum: '0'
    maximum: '1'
    group: Model
    help: By default 0.5, and 0 where an item has exactly one class.
  - name: names
    label: Labels of its classes
    type: json
    group: Model
    help: 'Where they are named differently, as in {"0": "cat", "1": "dog"}.'
  - name: path
    label: Path
    type: text
    group: Model
    help: Where a plain service is asked. By default predict.

outputs:
  - name: items
    label: Items
    kind: value
    help: How many the model has labelled.
  - name: problems
    label: Problems
    kind: value
    help: How many items failed, or classes had no label.

translations:
  zh:
    title: 预标注
    description: 让服务中的模型标注还没有人标注的条目，这些标注会注明出自模型。
    category: 数据
    groups.Items: 条目
    groups.Model: 模型
    arguments.labelling.label: 标注项目
    arguments.labelling.help: 它在本项目中的名称。
    arguments.again.label: 重新预标注
    arguments.again.help: 同时替换模型以前给出的标注。
    arguments.limit.label: 最多条目数
    arguments.limit.help: 默认为全部。
    arguments.service.label: 服务
    arguments.service.help: 服务的名称，即“部署模型”的输出。
    arguments.threshold.label: 最低得分
    arguments.threshold.help: 默认为 0.5；每个条目只有一个类别时默认为 0。
    arguments.names.label: 类别对应的标签
    arguments.names.help: '名称不同时填写，例如 {"0": "cat", "1": "dog"}。'
    arguments.path.label: 路径
    arguments.path.help: 普通服务接收请求的路径，默认为 predict。
    outputs.items.label: 条目数
    outputs.items.help: 模型标注的条目数量。
    outputs.problems.label: 问题数
    outputs.problems.help: 失败的条目数，加上没有对应标签的类别数。
