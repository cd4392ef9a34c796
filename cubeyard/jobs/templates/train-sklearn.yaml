version: 1
name: train-sklearn
title: Train scikit-learn
description: Trains a classifier or regressor on a table. Categories and missing values need no preparation.
category: Training
icon: train
image: cubeyard/runtime:0.1

command:
  - cubeyard-job
  - train-sklearn
  - {concat: [--data=, {inputPath: data}]}
  - {concat: [--target=, {inputValue: target}]}
  - {concat: [--task=, {inputValue: task}]}
  - {if: {cond: {isPresent: features}, then: [{concat: [--features=, {inputValue: features}]}]}}
  - {if: {cond: {isPresent: ignore}, then: [{concat: [--ignore=, {inputValue: ignore}]}]}}
  - {if: {cond: {isPresent: categorical}, then: [{concat: [--categorical=, {inputValue: categorical}]}]}}
  - {concat: [--algorithm=, {inputValue: algorithm}]}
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
  - name: algorithm
    label: Algorithm
    type: choice
    group: Model
    default: random-forest
    choices: [random-forest, gradient-boosting, linear, decision-tree, extra-trees, nearest-neighbors, neural-network]
    help: linear is logistic regression for classes and ridge regression for numbers.
  - name: parameters
    label: Extra parameters
    type: json
    group: Model
    help: 'Passed to the estimator, such as {"max_depth": 5}.'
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
    title: 训练 scikit-learn 模型
    description: 在数据表上训练分类或回归模型，类别和缺失值无需预处理。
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
    arguments.algorithm.label: 算法
    arguments.algorithm.help: 线性模型在分类时为逻辑回归，在回归时为岭回归。
    groups.Model: 模型
    arguments.algorithm.choices.random-forest: 随机森林
    arguments.algorithm.choices.gradient-boosting: 梯度提升
    arguments.algorithm.choices.linear: 线性模型
    arguments.algorithm.choices.decision-tree: 决策树
    arguments.algorithm.choices.extra-trees: 极端随机树
    arguments.algorithm.choices.nearest-neighbors: K 近邻
    arguments.algorithm.choices.neural-network: 神经网络
    arguments.parameters.label: 其他参数
    arguments.parameters.help: '传给估计器，例如 {"max_depth": 5}。'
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
