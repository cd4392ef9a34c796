version: 1
name: custom-image
title: Custom image
description: Runs a command in a container image of your own.
category: General
icon: container
image: {inputValue: image}

command:
  - sh
  - -c
  - |
    mkdir -p "${CUBEYARD_OUTPUT%/*}" "${CUBEYARD_VALUE%/*}"
    trap : TERM
    sh -e "$0" "$@"
    status=$?
    for path in "$CUBEYARD_OUTPUT" "$CUBEYARD_VALUE"; do [ -e "$path" ] || : > "$path"; done
    exit "$status"
  - {inputPath: command}
  - {if: {cond: {isPresent: argument}, then: [{inputValue: argument}]}}
environment:
  CUBEYARD_INPUT: {inputPath: input}
  CUBEYARD_OUTPUT: {outputPath: output}
  CUBEYARD_VALUE: {outputPath: value}

arguments:
  - name: image
    label: Image
    type: text
    group: Container
    required: true
    help: 'It must hold sh. Unless an admin has turned containers on, local runs use the machine itself and not the image.'
  - name: command
    label: Command
    type: code
    group: Container
    language: shell
    required: true
    help: Run by sh, which stops at the first command that fails. $CUBEYARD_INPUT, $CUBEYARD_OUTPUT and $CUBEYARD_VALUE
      are the paths of the input and outputs.
  - name: argument
    label: Argument
    type: text
    group: Container
    help: The command reads it as "$1". Use it for a parameter, a loop's item or another task's value.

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
    title: 自定义镜像
    description: 在你自己的容器镜像中运行命令。
    category: 通用
    arguments.image.label: 镜像
    arguments.image.help: 镜像中必须有 sh。除非管理员启用了容器，本地运行不使用镜像，而是直接在本机执行命令。
    groups.Container: 容器
    arguments.command.label: 命令
    arguments.command.help: 由 sh 执行，遇到失败的命令即停止。$CUBEYARD_INPUT、$CUBEYARD_OUTPUT 和 $CUBEYARD_VALUE 是输入和输出的路径。
    arguments.argument.label: 命令行参数
    arguments.argument.help: 命令中用 "$1" 读取，可传入流水线参数、循环项或其他任务的值。
    inputs.input.label: 输入
    inputs.input.help: 文件或文件夹，路径见环境变量 CUBEYARD_INPUT。
    outputs.output.label: 输出
    outputs.output.help: 脚本在 CUBEYARD_OUTPUT 处生成的文件或文件夹；未生成则为空。
    outputs.value.label: 值
    outputs.value.help: 脚本写入文件 CUBEYARD_VALUE 的文本，可用于参数、条件和循环。
