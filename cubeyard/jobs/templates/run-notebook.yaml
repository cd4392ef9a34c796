version: 1
name: run-notebook
title: Run notebook
description: Runs a Jupyter notebook with parameters, and shows the result on the run's page.
category: General
icon: notebook
image: cubeyard/runtime:0.1

command:
  - cubeyard-job
  - run-notebook
  - {if: {cond: {isPresent: path}, then: [{concat: [--path=, {inputValue: path}]}]}}
  - {if: {cond: {isPresent: input}, then: [{concat: [--input=, {inputPath: input}]}]}}
  - {if: {cond: {isPresent: parameters}, then: [{concat: [--parameters=, {inputPath: parameters}]}]}}
  - {if: {cond: {isPresent: argument}, then: [{concat: [--argument=, {inputPath: argument}]}]}}
  - {if: {cond: {isPresent: argument_name}, then: [{concat: [--argument-name=, {inputValue: argument_name}]}]}}
  - {if: {cond: {isPresent: packages}, then: [{concat: [--packages=, {inputValue: packages}]}]}}
  - {concat: [--notebook-to=, {outputPath: notebook}]}
environment:
  CUBEYARD_INPUT: {inputPath: input}
  CUBEYARD_OUTPUT: {outputPath: output}
  CUBEYARD_VALUE: {outputPath: value}
  CUBEYARD_METRICS_PATH: {outputPath: mlpipeline-metrics}
  CUBEYARD_VISUALIZATIONS_PATH: {outputPath: mlpipeline-ui-metadata}

arguments:
  - name: path
    label: Notebook
    type: path
    group: Notebook
    help: An .ipynb file in a workspace, which is left unchanged. Without it, the input is the notebook.
  - name: packages
    label: Packages
    type: list
    group: Notebook
    help: Installed by pip before the notebook starts, such as pandas>=2.
  - name: parameters
    label: Parameters
    type: json
    group: Parameters
    help: 'Variables as a JSON object, such as {"epochs": 5}. They are set after the cell with the tag parameters.'
  - name: argument_name
    label: Text variable
    type: text
    group: Parameters
    help: The name of one more variable, which gets the text below.
  - name: argument
    label: Text
    type: text
    group: Parameters
    help: Arrives unchanged, as a string. Use it for a loop's item, a pipeline's parameter or another task's value.

inputs:
  - name: input
    label: Input
    optional: true
    help: A file or folder, at the path in CUBEYARD_INPUT. It may be or hold the notebook.

outputs:
  - name: notebook
    label: Executed notebook
    kind: file
    path: /tmp/outputs/notebook/executed.ipynb
    help: The notebook with its outputs, also if a cell fails.
  - name: output
    label: Output
    kind: file
    help: The file or folder that the notebook makes at CUBEYARD_OUTPUT. Empty if it makes none.
  - name: value
    label: Value
    kind: value
    help: The text that the notebook writes to the file CUBEYARD_VALUE, for arguments, conditions and loops.
  - name: mlpipeline-metrics
    label: Metrics
    kind: file
    help: What the notebook logs with dsl.log_metric, shown on the run's page.
  - name: mlpipeline-ui-metadata
    label: Visualisations
    kind: file
    help: The rendered notebook, shown on the run's page.

translations:
  zh:
    title: 运行 Notebook
    description: 带参数运行一个 Jupyter Notebook，并在运行页面上显示结果。
    category: 通用
    groups.Notebook: Notebook
    arguments.path.label: Notebook 文件
    arguments.path.help: 工作区中的 .ipynb 文件，原文件不会被修改。留空则把输入当作 Notebook。
    arguments.packages.label: 依赖包
    arguments.packages.help: Notebook 开始前由 pip 安装，例如 pandas>=2。
    groups.Parameters: 参数
    arguments.parameters.label: 参数
    arguments.parameters.help: '以 JSON 对象给出的变量，例如 {"epochs": 5}，在带有 parameters 标签的单元格之后赋值。'
    arguments.argument_name.label: 文本变量
    arguments.argument_name.help: 另一个变量的名称，它的值是下面的文本。
    arguments.argument.label: 文本
    arguments.argument.help: 作为字符串原样传入，适用于循环项、流水线参数或其他任务的值。
    inputs.input.label: 输入
    inputs.input.help: 文件或文件夹，路径见环境变量 CUBEYARD_INPUT；也可以是 Notebook 本身或包含它的文件夹。
    outputs.notebook.label: 执行后的 Notebook
    outputs.notebook.help: 带有输出的 Notebook；单元格出错时也会保存。
    outputs.output.label: 输出
    outputs.output.help: Notebook 在 CUBEYARD_OUTPUT 处生成的文件或文件夹；未生成则为空。
    outputs.value.label: 值
    outputs.value.help: Notebook 写入文件 CUBEYARD_VALUE 的文本，可用于参数、条件和循环。
    outputs.mlpipeline-metrics.label: 指标
    outputs.mlpipeline-metrics.help: Notebook 通过 dsl.log_metric 记录的指标，显示在运行页面上。
    outputs.mlpipeline-ui-metadata.label: 可视化
    outputs.mlpipeline-ui-metadata.help: 渲染后的 Notebook，显示在运行页面上。
