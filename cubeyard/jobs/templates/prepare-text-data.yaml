version: 1
name: prepare-text-data
title: Prepare text data
description: Checks every line of a JSON Lines file before a training takes any resources, and holds some examples
  out.
category: Language models
icon: split
image: cubeyard/runtime:0.1

command:
  - cubeyard-job
  - prepare-text-data
  - {if: {cond: {isPresent: data}, then: [{concat: [--data=, {inputPath: data}]}]}}
  - {if: {cond: {isPresent: path}, then: [{concat: [--path=, {inputValue: path}]}]}}
  - {concat: [--test-size=, {inputValue: test_size}]}
  - {concat: [--seed=, {inputValue: seed}]}
  - {concat: [--train-to=, {outputPath: train}]}
  - {concat: [--test-to=, {outputPath: test}]}

arguments:
  - name: path
    label: Workspace file
    type: path
    group: Source
    help: Give this or the input.
  - name: test_size
    label: Test size
    type: number
    group: Split
    minimum: "0"
    maximum: "0.99"
    default: "0.1"
    help: The share of the examples that is held out. With 0, the file is only checked.
  - name: seed
    label: Seed
    type: number
    group: Split
    integer: true
    minimum: "0"
    maximum: "4294967295"
    default: "42"
    help: The same seed and file give the same split.

inputs:
  - name: data
    label: Data
    optional: true
    help: JSON Lines, each with text, with prompt and completion, or with messages.

outputs:
  - name: train
    label: Training data
    kind: file
    help: The examples to learn from, in their order.
  - name: test
    label: Test data
    kind: file
    help: The held-out examples, of which none is also among the others.

translations:
  zh:
    title: 准备文本数据
    description: 在训练占用资源之前检查 JSON Lines 文件的每一行，并留出一部分样本。
    category: 语言模型
    groups.Source: 来源
    groups.Split: 拆分
    arguments.path.label: 工作区文件
    arguments.path.help: 与输入二选一。
    arguments.test_size.label: 测试集比例
    arguments.test_size.help: 留出的样本所占比例。为 0 时只检查文件。
    arguments.seed.label: 随机种子
    arguments.seed.help: 种子和文件相同时，拆分结果相同。
    inputs.data.label: 数据
    inputs.data.help: JSON Lines，每行包含 text，或 prompt 和 completion，或 messages。
    outputs.train.label: 训练数据
    outputs.train.help: 用于学习的样本，顺序不变。
    outputs.test.label: 测试数据
    outputs.test.help: 留出的样本，均不会同时出现在训练数据中。
