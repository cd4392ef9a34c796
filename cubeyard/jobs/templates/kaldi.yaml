version: 1
name: kaldi
title: Kaldi
description: Runs a Kaldi recipe, whose JOB=1:N jobs are spread over several workers.
category: Distributed training
icon: sound
image: {inputValue: image}

gang:
  framework: kaldi
  roles:
    driver: {cpu: 100m, memory: {inputValue: driver_memory}}
    worker: {replicas: {inputValue: workers}}

command:
  - sh
  - -c
  - |
    mkdir -p "${CUBEYARD_OUTPUT%/*}" "${CUBEYARD_VALUE%/*}"
    trap : TERM
    cd "$CUBEYARD_SHARED_WORKSPACE" && mkdir -p -- "$CUBEYARD_FOLDER" && cd -- "$CUBEYARD_FOLDER" && bash -e "$0" "$@"
    status=$?
    for path in "$CUBEYARD_OUTPUT" "$CUBEYARD_VALUE"; do [ -e "$path" ] || : > "$path"; done
    exit "$status"
  - {inputPath: command}
environment:
  CUBEYARD_FOLDER: {inputValue: folder}
  CUBEYARD_GANG_ARGUMENTS: {inputValue: arguments}
  CUBEYARD_PROCESSES_PER_WORKER: {inputValue: processes}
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
  - name: driver_memory
    label: Memory of the driver
    type: text
    group: Members
    help: Such as 8Gi. Without it, the task's.
  - name: processes
    label: Jobs per worker
    type: number
    group: Members
    integer: true
    minimum: "1"
    maximum: "256"
    help: How many run at once. Without it, one for each core or GPU.
  - name: folder
    label: Folder
    type: text
    group: Program
    required: true
    default: kaldi
    help: Where the recipe starts. Give a path in the shared workspace, which is made if need be, or the absolute path
      of any folder that all members share.
  - name: command
    label: Recipe
    type: code
    group: Program
    language: shell
    required: true
    default: |
      $train_cmd JOB=1:4 log/hello.JOB.log echo "This is job JOB"
      cat log/hello.*.log
    help: Run by bash in the driver. $train_cmd is gang.pl, which takes the place of run.pl and queue.pl; set it so in
      a recipe's cmd.sh too.
  - name: arguments
    label: Arguments
    type: list
    group: Program
    help: The recipe has them as "$@".
  - name: image
    label: Image
    type: text
    group: Environment
    required: true
    default: kaldiasr/kaldi:latest
    help: It must hold bash, Python 3 and Kaldi. Local runs use it only if an admin has turned containers on.

inputs:
  - name: input
    label: Input
    optional: true
    help: A file or folder that every member has at the path in CUBEYARD_INPUT.

outputs:
  - name: output
    label: Output
    kind: file
    help: The file or folder that the driver makes at CUBEYARD_OUTPUT. Empty if it makes none.
  - name: value
    label: Value
    kind: value
    help: The text that the driver writes to the file CUBEYARD_VALUE, for arguments, conditions and loops.

translations:
  zh:
    title: Kaldi 语音识别
    description: 运行 Kaldi 脚本，并把其中 JOB=1:N 的作业分配到多个工作进程。
    category: 分布式训练
    groups.Members: 成员
    groups.Program: 程序
    groups.Environment: 运行环境
    arguments.workers.label: 工作进程数
    arguments.workers.help: 每个工作进程都获得任务所申请的资源。
    arguments.driver_memory.label: 驱动程序的内存
    arguments.driver_memory.help: 例如 8Gi。留空则与任务相同。
    arguments.processes.label: 每个成员的作业数
    arguments.processes.help: 同时运行的作业数。留空时每个核心或 GPU 一个。
    arguments.folder.label: 目录
    arguments.folder.help: 脚本的起始目录：共享工作区中的路径（不存在则创建），或所有成员共享的目录的绝对路径。
    arguments.command.label: 脚本
    arguments.command.help: 由 bash 在驱动程序中执行。$train_cmd 为 gang.pl，用来代替 run.pl 和 queue.pl；已有脚本的 cmd.sh 中也请这样设置。
    arguments.arguments.label: 命令行参数
    arguments.arguments.help: 脚本中用 "$@" 读取。
    arguments.image.label: 镜像
    arguments.image.help: 镜像中必须有 bash、Python 3 和 Kaldi。除非管理员启用了容器，本地运行不使用镜像。
    inputs.input.label: 输入
    inputs.input.help: 文件或文件夹，每个成员都可从 CUBEYARD_INPUT 所指的路径读取。
    outputs.output.label: 输出
    outputs.output.help: 驱动程序在 CUBEYARD_OUTPUT 处生成的文件或文件夹；未生成则为空。
    outputs.value.label: 值
    outputs.value.help: 驱动程序写入文件 CUBEYARD_VALUE 的文本，可用于参数、条件和循环。
