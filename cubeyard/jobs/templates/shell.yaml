version: 1
name: shell
title: Shell
description: Runs a bash script.
category: General
icon: shell
image: cubeyard/runtime:0.1

command:
  - cubeyard-job
  - shell
  - {concat: [--script=, {inputPath: script}]}
  - {if: {cond: {isPresent: arguments}, then: [{concat: [--arguments=, {inputValue: arguments}]}]}}
environment:
  CUBEYARD_INPUT: {inputPath: input}
  CUBEYARD_OUTPUT: {outputPath: output}
  CUBEYARD_VALUE: {outputPath: value}

arguments:
  - name: script
    label: Script
    type: code
    group: Script
    language: shell
    required: true
    default: |
      echo "Hello from Cubeyard"
    help: Run by bash, which stops at the first command that fails. $CUBEYARD_INPUT, $CUBEYARD_OUTPUT and $CUBEYARD_VALUE
      are the paths of the input and outputs.
  - name: arguments
    label: Arguments
    type: list
    group: Script
    help: The script reads them as "$1", "$2" and so on.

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

translations:
  zh:
    title: Shell 脚本
    description: 运行一段 bash 脚本。
    category: 通用
    arguments.script.label: 脚本
    arguments.script.help: 由 bash 执行，遇到失败的命令即停止。$CUBEYARD_INPUT、$CUBEYARD_OUTPUT 和 $CUBEYARD_VALUE 是输入和输出的路径。
    groups.Script: 脚本
    arguments.arguments.label: 命令行参数
    arguments.arguments.help: 脚本中用 "$1"、"$2" 等读取。
    inputs.input.label: 输入
    inputs.input.help: 文件或文件夹，路径见环境变量 CUBEYARD_INPUT。
    outputs.output.label: 输出
    outputs.output.help: 脚本在 CUBEYARD_OUTPUT 处生成的文件或文件夹；未生成则为空。
    outputs.value.label: 值
    outputs.value.help: 脚本写入文件 CUBEYARD_VALUE 的文本，可用于参数、条件和循环。
