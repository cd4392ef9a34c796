version: 1
name: tensorflow
title: TensorFlow
description: Trains across several workers, with or without parameter servers, through TF_CONFIG.
category: Distributed training
icon: deployment
image: {inputValue: image}

gang:
  framework: tensorflow
  roles:
    chief: {replicas: {inputValue: chiefs}}
    worker: {replicas: {inputValue: workers}}
    ps: {replicas: {inputValue: parameter_servers}, memory: {inputValue: parameter_server_memory}}
    evaluator: {replicas: {inputValue: evaluators}}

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
  - name: parameter_servers
    label: Parameter servers
    type: number
    group: Members
    integer: true
    minimum: "0"
    maximum: "512"
    default: "0"
    help: They get no GPUs. With any, the task is done when rank 0 is.
  - name: parameter_server_memory
    label: Memory of a parameter server
    type: text
    group: Members
    help: Such as 8Gi. Without it, the task's.
  - name: chiefs
    label: Chiefs
    type: number
    group: Members
    integer: true
    minimum: "0"
    maximum: "1"
    default: "0"
    help: ParameterServerStrategy needs 1. With 0, the first worker is rank 0.
  - name: evaluators
    label: Evaluators
    type: number
    group: Members
    integer: true
    minimum: "0"
    maximum: "1"
    default: "0"
    help: One is stopped when the training is done.
  - name: script
    label: Script
    type: code
    group: Program
    language: python
    default: |
      import tensorflow as tf

      strategy = tf.distribute.MultiWorkerMirroredStrategy()
      total = strategy.reduce("SUM", strategy.run(lambda: tf.constant(1)), axis=None)
      print(f"{total} replicas take part")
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
    default: tensorflow/tensorflow:2.20.0
    help: It must hold sh, Python and tensorflow, unless that is among the packages. Local runs use it only if an
      admin has turned containers on.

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
    title: TensorFlow 分布式训练
    description: 通过 TF_CONFIG 在多个工作进程上训练，可使用参数服务器。
    category: 分布式训练
    groups.Members: 成员
    groups.Program: 程序
    groups.Environment: 运行环境
    arguments.workers.label: 工作进程数
    arguments.workers.help: 每个工作进程都获得任务所申请的资源。
    arguments.parameter_servers.label: 参数服务器数
    arguments.parameter_servers.help: 它们不使用 GPU。有参数服务器时，rank 0 结束即任务完成。
    arguments.parameter_server_memory.label: 参数服务器的内存
    arguments.parameter_server_memory.help: 例如 8Gi。留空则与任务相同。
    arguments.chiefs.label: chief 数
    arguments.chiefs.help: ParameterServerStrategy 需要 1 个。为 0 时第一个工作进程是 rank 0。
    arguments.evaluators.label: 评估进程数
    arguments.evaluators.help: 训练完成后即被停止。
    arguments.script.label: 脚本
    arguments.script.help: 每个成员都可在 CUBEYARD_SCRIPT 所指的路径找到这段 Python 代码。
    arguments.arguments.label: 命令行参数
    arguments.arguments.help: 命令中用 "$@" 读取，脚本中从 sys.argv 读取。
    arguments.command.label: 命令
    arguments.command.help: 由 sh 在每个成员中执行。要运行镜像或工作区中的程序，请修改它。
    arguments.packages.label: 依赖包
    arguments.packages.help: 命令开始前由 pip 安装其中缺少的包。
    arguments.image.label: 镜像
    arguments.image.help: 镜像中必须有 sh、Python 和 tensorflow（也可列在依赖包中）。除非管理员启用了容器，本地运行不使用镜像。
    inputs.input.label: 输入
    inputs.input.help: 文件或文件夹，每个成员都可从 CUBEYARD_INPUT 所指的路径读取。
    outputs.output.label: 输出
    outputs.output.help: rank 0 在 CUBEYARD_OUTPUT 处生成的文件或文件夹；未生成则为空。
    outputs.value.label: 值
    outputs.value.help: rank 0 写入文件 CUBEYARD_VALUE 的文本，可用于参数、条件和循环。
