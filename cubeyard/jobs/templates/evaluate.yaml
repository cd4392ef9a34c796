version: 1
name: evaluate
title: Evaluate
description: Scores a model on a test set, with a confusion matrix and ROC curves for a classifier.
category: Evaluation
icon: evaluate
image: cubeyard/runtime:0.1

command:
  - cubeyard-job
  - evaluate
  - {concat: [--model=, {inputPath: model}]}
  - {concat: [--data=, {inputPath: data}]}
  - {concat: [--metric=, {inputValue: metric}]}
  - {if: {cond: {isPresent: positive_class}, then: [{concat: [--positive-class=, {inputValue: positive_class}]}]}}
  - {concat: [--encoding=, {inputValue: encoding}]}
  - {concat: [--decimal=, {inputValue: decimal}]}
  - {concat: [--score-to=, {outputPath: score}]}
  - {concat: [--metrics-to=, {outputPath: mlpipeline-metrics}]}
  - {concat: [--visualizations-to=, {outputPath: mlpipeline-ui-metadata}]}

arguments:
  - name: metric
    label: Score
    type: choice
    group: Scoring
    default: auto
    choices: [auto, accuracy, precision, recall, f1, roc-auc, log-loss, r2, rmse, mae]
    help: The metric that becomes the output Score. auto means accuracy for a classifier and r2 for a regressor.
  - name: positive_class
    label: Positive class
    type: text
    group: Scoring
    help: With two classes, the one that precision, recall, F1 and the ROC curve are about. Empty means the last in order,
      such as 1 or yes.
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
    label: Test set
    help: A table with the model's feature and target columns.

outputs:
  - name: score
    label: Score
    kind: value
    help: The chosen metric as a number, for conditions.
  - name: mlpipeline-metrics
    label: Metrics
    kind: file
    help: Shown on the run's page.
  - name: mlpipeline-ui-metadata
    label: Visualisations
    kind: file
    help: Shown on the run's page.

translations:
  zh:
    title: 评估模型
    description: 在测试集上为模型评分；分类模型还会给出混淆矩阵和 ROC 曲线。
    category: 评估
    arguments.metric.label: 评分指标
    arguments.metric.help: 作为“得分”输出的指标。自动：分类为准确率，回归为 r2。
    groups.Scoring: 评分
    arguments.metric.choices.auto: 自动
    arguments.metric.choices.accuracy: 准确率
    arguments.metric.choices.precision: 精确率
    arguments.metric.choices.recall: 召回率
    arguments.positive_class.label: 正类
    arguments.positive_class.help: 二分类时，精确率、召回率、F1 和 ROC 曲线针对的类别。留空表示排序靠后的类别，例如 1 或 yes。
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
    inputs.data.label: 测试集
    inputs.data.help: 包含模型的特征列和目标列的数据表。
    outputs.score.label: 得分
    outputs.score.help: 所选指标的数值，可用于条件判断。
    outputs.mlpipeline-metrics.label: 指标
    outputs.mlpipeline-metrics.help: 显示在运行页面上。
    outputs.mlpipeline-ui-metadata.label: 可视化
    outputs.mlpipeline-ui-metadata.help: 显示在运行页面上。
