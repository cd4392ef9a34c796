version: 1
name: xgboost
title: XGBoost (distributed)
description: Boosts one model across several workers, each with its own part of the data.
category: Distributed training
icon: tree
image: {inputValue: image}

gang:
  framework: xgboost
  roles:
    worker: {replicas: {inputValue: workers}}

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
environment:
  CUBEYARD_SCRIPT: {inputPath: script}
  CUBEYARD_GANG_ARGUMENTS: {inputValue: arguments}
  CUBEYARD_GANG_PACKAGES: {inputValue: packages}
  CUBEYARD_INPUT: {inputPath: input}
  CUBEYARD_OUTPUT: {outputPath: output}
  CUBEYARD_VALUE: {outputPath: value}

arguments:
  - name: workers
    label: Workers
    type: number
    group: Members
    integer: true
    minimum: "1"
    maximum: "512"
    default: "2"
    help: Each gets the task's resources.
  - name: script
    label: Script
    type: code
    group: Program
    language: python
    default: |
      import json
      import os

      import numpy
      from xgboost import collective

      with collective.CommunicatorContext(**json.loads(os.environ["CUBEYARD_XGBOOST"])):
          total = collective.allreduce(numpy.array([collective.get_rank() + 1]), collective.Op.SUM)
          print(f"Rank {collective.get_rank()} of {collective.get_world_size()} has the sum {total[0]}")
    help: Python that every member has at the path in CUBEYARD_SCRIPT.
  - name: arguments
    label: Arguments
    type: list
    group: Program
    help: The command has them as "$@", and the script in sys.argv.
  - name: command
    label: Command
    type: code
    group: Program
    language: shell
    required: true
    default: python "$CUBEYARD_SCRIPT" "$@"
    help: Run by sh in every member. Change it to run a program from the image or a workspace.
  - name: packages
    label: Packages
    type: list
    group: Environment
    help: Installed by pip before the command starts, where they are missing.
  - name: image
    label: Image
    type: text
    group: Environment
    required: true
    default: cubeyard/runtime:0.1
    help: It must hold sh, Python and xgboost, unless that is among the packages. Local runs use it only if an admin
      has turned containers on.

inputs:
  - name: input
    label: Input
    optional: true
    help: A file or folder that every member has at the path in CUBEYARD_INPUT.

outputs:
  - name: output
    label: Output
    kind: file
    help: The file or folder that rank 0 makes at CUBEYARD_OUTPUT. Empty if it makes none.
  - name: value
    label: Value
    kind: value
    help: The text that rank 0 writes to the file CUBEYARD_VALUE, for arguments, conditions and loops.

translations:
  zh:
    title: XGBoost 分布式训练
    description: 在多个工作进程上训练同一个模型，每个进程处理一部分数据。
    category: 分布式训练
    groups.Members: 成员
    groups.Program: 程序
    groups.Environment: 运行环境
    arguments.workers.label: 工作进程数
    arguments.workers.help: 每个工作进程都获得任务所申请的资源。
    arguments.script.label: 脚本
    arguments.script.help: 每个成员都可在 CUBEYARD_SCRIPT 所指的路径找到这段 Python 代码。
    arguments.arguments.label: 命令行参数
    arguments.arguments.help: 命令中用 "$@" 读取，脚本中从 sys.argv 读取。
    arguments.command.label: 命令
    arguments.command.help: 由 sh 在每个成员中执行。要运行镜像或工作区中的程序，请修改它。
    arguments.packages.label: 依赖包
    arguments.packages.help: 命令开始前由 pip 安装其中缺少的包。
    arguments.image.label: 镜像
    arguments.image.help: 镜像中必须有 sh、Python 和 xgboost（也可列在依赖包中）。除非管理员启用了容器，本地运行不使用镜像。
    inputs.input.label: 输入
    inputs.input.help: 文件或文件夹，每个成员都可从 CUBEYARD_INPUT 所指的路径读取。
    outputs.output.label: 输出
    outputs.output.help: rank 0 在 CUBEYARD_OUTPUT 处生成的文件或文件夹；未生成则为空。
    outputs.value.label: 值
    outputs.value.help: rank 0 写入文件 CUBEYARD_VALUE 的文本，可用于参数、条件和循环。
