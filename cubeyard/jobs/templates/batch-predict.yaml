version: 1
name: batch-predict
title: Batch predict
description: Adds a model's prediction to each row of a table of any length.
category: Prediction
icon: predict
image: cubeyard/runtime:0.1

command:
  - cubeyard-job
  - batch-predict
  - {concat: [--model=, {inputPath: model}]}
  - {concat: [--data=, {inputPath: data}]}
  - {concat: [--column=, {inputValue: column}]}
  - {concat: [--probabilities=, {inputValue: probabilities}]}
  - {concat: [--chunk-rows=, {inputValue: chunk_rows}]}
  - {concat: [--encoding=, {inputValue: encoding}]}
  - {concat: [--decimal=, {inputValue: decimal}]}
  - {concat: [--predictions-to=, {outputPath: predictions}]}

arguments:
  - name: column
    label: Prediction column
    type: text
    group: Output
    required: true
    default: prediction
    help: The name of the added column.
  - name: probabilities
    label: Add probabilities
    type: boolean
    group: Output
    default: 'false'
    help: For a classifier, adds a column with each class's probability.
  - name: chunk_rows
    label: Rows at a time
    type: number
    group: Advanced
    default: '10000'
    integer: true
    minimum: '1'
    maximum: '1000000'
    help: Fewer rows need less memory.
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
  - name: model
    label: Model
    help: The output of a training task.
  - name: data
    label: Data
    help: A table with the model's feature columns.

outputs:
  - name: predictions
    label: Predictions
    kind: file
    help: The table, with its cells unchanged and the new columns at the end.

translations:
  zh:
    title: 批量预测
    description: 为任意长度的数据表逐行添加模型的预测结果。
    category: 预测
    arguments.column.label: 预测结果列
    arguments.column.help: 新增列的名称。
    groups.Output: 输出
    arguments.probabilities.label: 输出概率
    arguments.probabilities.help: 分类模型会为每个类别增加一列概率。
    arguments.chunk_rows.label: 每批行数
    arguments.chunk_rows.help: 行数越少，占用内存越少。
    groups.Advanced: 高级
    arguments.encoding.label: 编码
    arguments.encoding.help: 日志显示识别有误时再指定。gb18030 兼容 GBK。
    groups.File format: 文件格式
    arguments.encoding.choices.auto: 自动
    arguments.decimal.label: 小数点
    arguments.decimal.help: 数据表中的小数用点还是逗号分隔。
    arguments.decimal.choices.auto: 自动
    arguments.decimal.choices.point: 点（0.5）
    arguments.decimal.choices.comma: 逗号（0,5）
    inputs.model.label: 模型
    inputs.model.help: 训练任务输出的模型。
    inputs.data.label: 数据
    inputs.data.help: 包含模型特征列的数据表。
    outputs.predictions.label: 预测结果
    outputs.predictions.help: 原数据表的单元格保持不变，新增列位于末尾。
