version: 1
name: train-xgboost
title: Train XGBoost
description: Trains gradient-boosted trees on a table. Categories and missing values need no preparation.
category: Training
icon: boost
image: cubeyard/runtime:0.1

command:
  - cubeyard-job
  - train-xgboost
  - {concat: [--data=, {inputPath: data}]}
  - {concat: [--target=, {inputValue: target}]}
  - {concat: [--task=, {inputValue: task}]}
  - {if: {cond: {isPresent: features}, then: [{concat: [--features=, {inputValue: features}]}]}}
  - {if: {cond: {isPresent: ignore}, then: [{concat: [--ignore=, {inputValue: ignore}]}]}}
  - {if: {cond: {isPresent: categorical}, then: [{concat: [--categorical=, {inputValue: categorical}]}]}}
  - {concat: [--rounds=, {inputValue: rounds}]}
  - {concat: [--max-depth=, {inputValue: max_depth}]}
  - {concat: [--learning-rate=, {inputValue: learning_rate}]}
  - {if: {cond: {isPresent: parameters}, then: [{concat: [--parameters=, {inputValue: parameters}]}]}}
  - {concat: [--seed=, {inputValue: seed}]}
  - {concat: [--encoding=, {inputValue: encoding}]}
  - {concat: [--decimal=, {inputValue: decimal}]}
  - {concat: [--model-to=, {outputPath: model}]}

arguments:
  - name: target
    label: Target column
    type: text
    group: Data
    required: true
    default: target
    help: The column to predict.
  - name: task
    label: Task
    type: choice
    group: Data
    default: auto
    choices: [auto, classification, regression]
    help: auto means regression if the target holds fractions or more than 20 different numbers.
  - name: features
    label: Feature columns
    type: list
    group: Data
    help: The columns to learn from. Empty means all others, except those that only name a row.
  - name: ignore
    label: Ignored columns
    type: list
    group: Data
    help: Columns to leave out.
  - name: categorical
    label: Categorical columns
    type: list
    group: Data
    help: Columns of numbers that are codes, not amounts. Columns of text are always categorical.
  - name: rounds
    label: Rounds
    type: number
    group: Model
    default: '100'
    integer: true
    minimum: '1'
    maximum: '100000'
    help: Each round adds a tree.
  - name: max_depth
    label: Tree depth
    type: number
    group: Model
    default: '6'
    integer: true
    minimum: '1'
    maximum: '64'
    help: Deeper trees learn more, and overfit sooner.
  - name: learning_rate
    label: Learning rate
    type: number
    group: Model
    default: '0.1'
    minimum: '0.0001'
    maximum: '1'
    help: A lower rate needs more rounds.
  - name: parameters
    label: Extra parameters
    type: json
    group: Model
    help: 'Passed to XGBoost, such as {"subsample": 0.8}. They override the fields above.'
  - name: seed
    label: Random seed
    type: number
    group: Model
    default: '42'
    integer: true
    minimum: '0'
    maximum: '4294967295'
    help: The same seed and data give the same result.
  - name: encoding
    label: Encoding
    type: choice
    group: File format
    default: auto
    choices: [auto, utf-8, utf-16, gb18030, big5, cp932, cp949, cp1250, cp1251, cp1252]
    help: Set it if the log shows a wrong guess. gb18030 includes GBK.
  - name: decimal
    label: Decimal mark
    type: choice
    group: File format
    default: auto
    choices: [auto, point, comma]
    help: Whether a half is written 0.5 (point) or 0,5 (comma).

inputs:
  - name: data
    label: Training set
    help: A CSV or TSV table with a header row, or Parquet.

outputs:
  - name: model
    label: Model
    kind: file
    help: A folder with the fitted pipeline and its description.

translations:
  zh:
    title: 训练 XGBoost 模型
    description: 在数据表上训练梯度提升树，类别和缺失值无需预处理。
    category: 训练
    arguments.target.label: 目标列
    arguments.target.help: 要预测的列。
    groups.Data: 数据
    arguments.task.label: 任务类型
    arguments.task.help: 自动：目标列含小数或超过 20 个不同的数值时为回归，否则为分类。
    arguments.task.choices.auto: 自动
    arguments.task.choices.classification: 分类
    arguments.task.choices.regression: 回归
    arguments.features.label: 特征列
    arguments.features.help: 用于训练的列。留空表示其余所有列，但不含仅用于标识行的列。
    arguments.ignore.label: 忽略的列
    arguments.ignore.help: 不参与训练的列。
    arguments.categorical.label: 类别列
    arguments.categorical.help: 取值是编码而非数量的数字列。文本列总是按类别处理。
    arguments.rounds.label: 迭代轮数
    arguments.rounds.help: 每一轮增加一棵树。
    groups.Model: 模型
    arguments.max_depth.label: 树的深度
    arguments.max_depth.help: 树越深，拟合能力越强，也越容易过拟合。
    arguments.learning_rate.label: 学习率
    arguments.learning_rate.help: 学习率越低，需要的轮数越多。
    arguments.parameters.label: 其他参数
    arguments.parameters.help: '传给 XGBoost，例如 {"subsample": 0.8}，优先于上面的设置。'
    arguments.seed.label: 随机种子
    arguments.seed.help: 种子和数据相同，结果就相同。
    arguments.encoding.label: 编码
    arguments.encoding.help: 日志显示识别有误时再指定。gb18030 兼容 GBK。
    groups.File format: 文件格式
    arguments.encoding.choices.auto: 自动
    arguments.decimal.label: 小数点
    arguments.decimal.help: 数据表中的小数用点还是逗号分隔。
    arguments.decimal.choices.auto: 自动
    arguments.decimal.choices.point: 点（0.5）
    arguments.decimal.choices.comma: 逗号（0,5）
    inputs.data.label: 训练集
    inputs.data.help: 带表头的 CSV 或 TSV 数据表，或 Parquet 文件。
    outputs.model.label: 模型
    outputs.model.help: 包含已训练模型及其说明的文件夹。
