version: 1
name: register-model
title: Register model
description: Keeps a trained model as a new version in the registry, with its metrics and where it came from.
category: Serving
icon: upload
kind: register

arguments:
  - name: name
    label: Name
    type: text
    group: Version
    required: true
    help: The model that gets the version. It is made if it is new.
  - name: aliases
    label: Aliases
    type: list
    group: Version
    help: Names such as production, which move to this version.
  - name: description
    label: Description
    type: text
    group: Version
    help: What is new in this version.
  - name: metrics
    label: More metrics
    type: json
    group: Version
    help: 'Such as {"auc": 0.93}. It gets those of the tasks that trained and evaluated it anyway.'

inputs:
  - name: model
    label: Model
    help: The output of a training task, or a file or folder in a workspace.

outputs:
  - name: version
    label: Version
    kind: value
    help: As in churn@3, which is what Deploy model takes.
  - name: number
    label: Number
    kind: value
    help: The version's number alone.

translations:
  zh:
    title: 注册模型
    description: 把训练好的模型连同指标和来源，作为新版本存入模型仓库。
    category: 模型服务
    groups.Version: 版本
    arguments.name.label: 名称
    arguments.name.help: 新版本所属的模型；不存在时会自动创建。
    arguments.aliases.label: 别名
    arguments.aliases.help: 例如 production，这些别名会改为指向此版本。
    arguments.description.label: 描述
    arguments.description.help: 此版本的变化。
    arguments.metrics.label: 其他指标
    arguments.metrics.help: '例如 {"auc": 0.93}。训练和评估该模型的任务所产生的指标会自动记录。'
    inputs.model.label: 模型
    inputs.model.help: 训练任务的输出，或工作区中的文件、文件夹。
    outputs.version.label: 版本
    outputs.version.help: 形如 churn@3，可直接交给“部署模型”。
    outputs.number.label: 版本号
    outputs.number.help: 仅版本的编号。
