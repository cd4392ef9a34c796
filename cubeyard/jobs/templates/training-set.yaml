version: 1
name: training-set
title: Training set
description: Gives each row of a dataset the features that were known at its time, as a new dataset version.
category: Data
icon: aim
kind: training-set

arguments:
  - name: rows
    label: Rows
    type: text
    group: Rows
    required: true
    help: The dataset with the keys, times and labels, as in labels or labels@3.
  - name: time_column
    label: Time column
    type: text
    group: Rows
    required: true
    help: Each row gets only what was known at this time.
  - name: key_columns
    label: Key columns
    type: json
    group: Rows
    help: 'Where a column is not named like its key, as in {"customer_id": "buyer"}.'
  - name: timezone
    label: Time zone
    type: text
    group: Rows
    help: Of dates, and of times that name no zone. Empty means that of the views.
  - name: features
    label: Features
    type: list
    group: Features
    required: true
    help: Each is a view, as in spending, or one of its features, as in spending:total.
  - name: full_names
    label: Full names
    type: boolean
    group: Features
    default: "false"
    help: Names the columns as in spending__total, so that none clashes with another.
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

outputs:
  - name: version
    label: Version
    kind: value
    help: As in churn-training@3, which is what Use dataset takes.
  - name: rows
    label: Rows
    kind: value
    help: How many rows it has.

translations:
  zh:
    title: 训练集
    description: 为数据集的每一行补上在该行时间已知的特征，存为数据集的新版本。
    category: 数据
    groups.Rows: 样本行
    groups.Features: 特征
    groups.Version: 版本
    arguments.rows.label: 样本行
    arguments.rows.help: 含有键、时间和标签的数据集，例如 labels 或 labels@3。
    arguments.time_column.label: 时间列
    arguments.time_column.help: 每一行只会得到在此时间已知的值。
    arguments.key_columns.label: 键列
    arguments.key_columns.help: '列名与键名不同时填写，例如 {"customer_id": "buyer"}。'
    arguments.timezone.label: 时区
    arguments.timezone.help: 用于日期，以及未注明时区的时间。留空则使用视图的时区。
    arguments.features.label: 特征
    arguments.features.help: 每项是一个视图（如 spending），或其中的一个特征（如 spending:total）。
    arguments.full_names.label: 完整名称
    arguments.full_names.help: 列名形如 spending__total，避免重名。
    arguments.name.label: 名称
    arguments.name.help: 新版本所属的数据集；不存在时会自动创建。
    arguments.description.label: 描述
    arguments.description.help: 此版本的变化。
    outputs.version.label: 版本
    outputs.version.help: 形如 churn-training@3，可直接交给“使用数据集”。
    outputs.rows.label: 行数
    outputs.rows.help: 训练集的行数。
