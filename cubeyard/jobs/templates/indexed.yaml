version: 1
name: indexed
title: Indexed workers
description: Runs one command in several workers at once, which know their own rank and each other's addresses.
category: Distributed training
icon: number
image: {inputValue: image}

gang:
  framework: indexed
  roles:
    worker: {replicas: {inputValue: workers}}
    server: {replicas: {inputValue: servers}}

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
  - name: workers
    label: Workers
    type: number
    group: Members
    integer: true
    minimum: "1"
    maximum: "512"
    default: "2"
    help: Each gets the task's resources.
  - name: servers
    label: Servers
    type: number
    group: Members
    integer: true
    minimum: "0"
    maximum: "512"
    default: "0"
    help: Further members, which get no GPUs and are stopped when all workers are done.
  - name: command
    label: Command
    type: code
    group: Program
    language: shell
    required: true
    default: echo "Rank $CUBEYARD_RANK of $CUBEYARD_WORLD_SIZE"
    help: Run by sh in every member, which has CUBEYARD_RANK, CUBEYARD_WORLD_SIZE, CUBEYARD_ROLE and CUBEYARD_MEMBERS.
  - name: argument
    label: Argument
    type: text
    group: Program
    help: The command reads it as "$1". Use it for a parameter, a loop's item or another task's value.
  - name: image
    label: Image
    type: text
    group: Environment
    required: true
    default: cubeyard/runtime:0.1
    help: It must hold sh. Local runs use it only if an admin has turned containers on.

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
    title: 带序号的工作进程
    description: 在多个工作进程中同时运行一条命令，每个进程都知道自己的序号和其他成员的地址。
    category: 分布式训练
    groups.Members: 成员
    groups.Program: 程序
    groups.Environment: 运行环境
    arguments.workers.label: 工作进程数
    arguments.workers.help: 每个工作进程都获得任务所申请的资源。
    arguments.servers.label: 服务进程数
    arguments.servers.help: 额外的成员，不使用 GPU，所有工作进程完成后即被停止。
    arguments.command.label: 命令
    arguments.command.help: 由 sh 在每个成员中执行，可使用 CUBEYARD_RANK、CUBEYARD_WORLD_SIZE、CUBEYARD_ROLE 和 CUBEYARD_MEMBERS。
    arguments.argument.label: 命令行参数
    arguments.argument.help: 命令中用 "$1" 读取，可传入流水线参数、循环项或其他任务的值。
    arguments.image.label: 镜像
    arguments.image.help: 镜像中必须有 sh。除非管理员启用了容器，本地运行不使用镜像。
    inputs.input.label: 输入
    inputs.input.help: 文件或文件夹，每个成员都可从 CUBEYARD_INPUT 所指的路径读取。
    outputs.output.label: 输出
    outputs.output.help: rank 0 在 CUBEYARD_OUTPUT 处生成的文件或文件夹；未生成则为空。
    outputs.value.label: 值
    outputs.value.help: rank 0 写入文件 CUBEYARD_VALUE 的文本，可用于参数、条件和循环。
