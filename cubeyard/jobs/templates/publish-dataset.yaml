version: 1
name: publish-dataset
title: Publish dataset
description: Keeps a table or a folder of files as a new version of a dataset, with the run that made it.
category: Data
icon: upload
kind: publish-dataset

arguments:
  - name: name
    label: Name
    type: text
    group: Version
    required: true
    help: The dataset that gets the version. It is made if it is new.
  - name: description
    label: Description
    type: text
    group: Version
    help: What is new in this version.
  - name: kind
    label: Kind
    type: choice
    choices: [auto, table, media]
    default: auto
    group: Reading
    help: With auto, it is the dataset's, or what the files look like.
  - name: options
    label: Table options
    type: json
    group: Reading
    help: 'For what a file leaves open, such as {"date_order": "dmy"}.'

inputs:
  - name: data
    label: Data
    help: The output of a task, or a file or folder in a workspace.

outputs:
  - name: version
    label: Version
    kind: value
    help: As in churn@3, which is what Use dataset takes.
  - name: number
    label: Number
    kind: value
    help: The version's number alone.

translations:
  zh:
    title: 发布数据集
    description: 把表格或文件夹连同生成它的运行，作为数据集的新版本保存。
    category: 数据
    groups.Version: 版本
    groups.Reading: 读取
    arguments.name.label: 名称
    arguments.name.help: 新版本所属的数据集；不存在时会自动创建。
    arguments.description.label: 描述
    arguments.description.help: 此版本的变化。
    arguments.kind.label: 类型
    arguments.kind.help: 选 auto 时，沿用数据集的类型，或根据文件判断。
    arguments.options.label: 表格选项
    arguments.options.help: '用于文件本身无法确定的情况，例如 {"date_order": "dmy"}。'
    inputs.data.label: 数据
    inputs.data.help: 任务的输出，或工作区中的文件、文件夹。
    outputs.version.label: 版本
    outputs.version.help: 形如 churn@3，可直接交给“使用数据集”。
    outputs.number.label: 版本号
    outputs.number.help: 仅版本的编号。
