version: 1
name: split-data
title: Split data
description: Splits a table's rows at random into a training set and a test set.
category: Data
icon: split
image: cubeyard/runtime:0.1

command:
  - cubeyard-job
  - split-data
  - {concat: [--data=, {inputPath: data}]}
  - {concat: [--test-size=, {inputValue: test_size}]}
  - {if: {cond: {isPresent: stratify}, then: [{concat: [--stratify=, {inputValue: stratify}]}]}}
  - {concat: [--seed=, {inputValue: seed}]}
  - {concat: [--encoding=, {inputValue: encoding}]}
  - {concat: [--train-to=, {outputPath: train}]}
  - {concat: [--test-to=, {outputPath: test}]}

arguments:
  - name: test_size
    label: Test share
    type: number
    group: Split
    default: '0.25'
    minimum: '0.01'
    maximum: '0.99'
    help: The share of the rows that go to the test set.
  - name: stratify
    label: Stratify by
    type: text
    group: Split
    help: A column, usually the target, whose values get the same shares in both sets.
  - name: seed
    label: Random seed
    type: number
    group: Split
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

inputs:
  - name: data
    label: Data
    help: A CSV or TSV table with a header row, or Parquet.

outputs:
  - name: train
    label: Training set
    kind: file
    help: The rows to learn from.
  - name: test
    label: Test set
    kind: file
    help: The rows held back.

translations:
  zh:
    title: 划分数据
    description: 把数据表的行随机划分为训练集和测试集。
    category: 数据
    arguments.test_size.label: 测试集比例
    arguments.test_size.help: 划入测试集的行所占的比例。
    groups.Split: 划分
    arguments.stratify.label: 分层列
    arguments.stratify.help: 该列（通常是目标列）的各个取值在两个集合中保持相同比例。
    arguments.seed.label: 随机种子
    arguments.seed.help: 种子和数据相同，结果就相同。
    arguments.encoding.label: 编码
    arguments.encoding.help: 日志显示识别有误时再指定。gb18030 兼容 GBK。
    groups.File format: 文件格式
    arguments.encoding.choices.auto: 自动
    inputs.data.label: 数据
    inputs.data.help: 带表头的 CSV 或 TSV 数据表，或 Parquet 文件。
    outputs.train.label: 训练集
    outputs.train.help: 用于训练的行。
    outputs.test.label: 测试集
    outputs.test.help: 留作测试的行。
