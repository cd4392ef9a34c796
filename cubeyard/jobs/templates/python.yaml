version: 1
name: python
title: Python
description: Runs a Python script, with the packages that it needs.
category: General
icon: python
image: cubeyard/runtime:0.1

command:
  - cubeyard-job
  - python
  - {concat: [--script=, {inputPath: script}]}
  - {if: {cond: {isPresent: arguments}, then: [{concat: [--arguments=, {inputValue: arguments}]}]}}
  - {if: {cond: {isPresent: packages}, then: [{concat: [--packages=, {inputValue: packages}]}]}}
environment:
  CUBEYARD_INPUT: {inputPath: input}
  CUBEYARD_OUTPUT: {outputPath: output}
  CUBEYARD_VALUE: {outputPath: value}
  CUBEYARD_METRICS: {outputPath: mlpipeline-metrics}
  CUBEYARD_VISUALIZATIONS: {outputPath: mlpipeline-ui-metadata}

arguments:
  - name: script
    label: Script
    type: code
    group: Script
    language: python
    required: true
    default: |
      import os
      from pathlib import Path

      print("Hello from Cubeyard")
      Path(os.environ["CUBEYARD_VALUE"]).write_text("42")
    help: The environment variables CUBEYARD_INPUT, CUBEYARD_OUTPUT and CUBEYARD_VALUE are the paths of the input and
      outputs.
  - name: arguments
    label: Arguments
    type: list
    group: Script
    help: The script reads them from sys.argv.
  - name: packages
    label: Packages
    type: list
    group: Script
    help: Installed by pip before the script starts, such as pandas>=2.

inputs:
  - name: input
    label: Input
    optional: true
    help: A file or folder, at the path in CUBEYARD_INPUT.

outputs:
  - name: output
    label: Output
    kind: file
    help: The file or folder that the script makes at CUBEYARD_OUTPUT. Empty if it makes none.
  - name: value
    label: Value
    kind: value
    help: The text that the script writes to the file CUBEYARD_VALUE, for arguments, conditions and loops.
  - name: mlpipeline-metrics
    label: Metrics
    kind: file
    help: JSON that the script writes to CUBEYARD_METRICS, shown on the run's page.
  - name: mlpipeline-ui-metadata
    label: Visualisations
    kind: file
    help: JSON that the script writes to CUBEYARD_VISUALIZATIONS, shown on the run's page.

translations:
  zh:
    title: Python 脚本
    description: 运行一段 Python 脚本，可先安装所需的依赖包。
    category: 通用
    arguments.script.label: 脚本
    arguments.script.help: 环境变量 CUBEYARD_INPUT、CUBEYARD_OUTPUT 和 CUBEYARD_VALUE 是输入和输出的路径。
    groups.Script: 脚本
    arguments.arguments.label: 命令行参数
    arguments.arguments.help: 脚本中从 sys.argv 读取。
    arguments.packages.label: 依赖包
    arguments.packages.help: 脚本开始前由 pip 安装，例如 pandas>=2。
    inputs.input.label: 输入
    inputs.input.help: 文件或文件夹，路径见环境变量 CUBEYARD_INPUT。
    outputs.output.label: 输出
    outputs.output.help: 脚本在 CUBEYARD_OUTPUT 处生成的文件或文件夹；未生成则为空。
    outputs.value.label: 值
    outputs.value.help: 脚本写入文件 CUBEYARD_VALUE 的文本，可用于参数、条件和循环。
    outputs.mlpipeline-metrics.label: 指标
    outputs.mlpipeline-metrics.help: 脚本写入 CUBEYARD_METRICS 的 JSON，显示在运行页面上。
    outputs.mlpipeline-ui-metadata.label: 可视化
    outputs.mlpipeline-ui-metadata.help: 脚本写入 CUBEYARD_VISUALIZATIONS 的 JSON，显示在运行页面上。
