version: 1
name: mpi
title: MPI and Horovod
description: Starts a program across several workers with mpirun or horovodrun.
category: Distributed training
icon: ring
image: {inputValue: image}

gang:
  framework: mpi
  roles:
    launcher: {cpu: 100m, memory: {inputValue: launcher_memory}}
    worker: {replicas: {inputValue: workers}}

command:
  - sh
  - -c
  - |
    mkdir -p "${CUBEYARD_OUTPUT%/*}" "${CUBEYARD_VALUE%/*}"
    ssh -n worker-0 'mkdir -p "${CUBEYARD_OUTPUT%/*}" "${CUBEYARD_VALUE%/*}"' || exit
    fetch() {  # MPI's rank 0 runs in the first worker
      pack='[ -e "$path" ] || : > "$path"; tar -C "${path%/*}" -cf - "${path##*/}"'
      [ -e "$2" ] || ssh -n worker-0 "path=\${$1}; $pack" | tar -C "${2%/*}" -xof -
    }
    trap : TERM
    sh -e "$0" "$@"
    status=$?
    [ "$status" = 0 ] || exec 2>/dev/null  # the cause stays the last line
    fetch CUBEYARD_OUTPUT "$CUBEYARD_OUTPUT" && fetch CUBEYARD_VALUE "$CUBEYARD_VALUE" || [ "$status" != 0 ] || status=1
    for path in "$CUBEYARD_OUTPUT" "$CUBEYARD_VALUE"; do [ -e "$path" ] || : > "$path"; done
    exit "$status"
  - {inputPath: command}
environment:
  CUBEYARD_SCRIPT: {inputPath: script}
  CUBEYARD_GANG_ARGUMENTS: {inputValue: arguments}
  CUBEYARD_GANG_PACKAGES: {inputValue: packages}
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
  - name: launcher_memory
    label: Memory of the launcher
    type: text
    group: Members
    help: Such as 8Gi. Without it, the task's.
  - name: processes
    label: Processes per worker
    type: number
    group: Members
    integer: true
    minimum: "1"
    maximum: "256"
    help: Without it, one for each GPU, or one.
  - name: script
    label: Script
    type: code
    group: Program
    language: python
    default: |
      from mpi4py import MPI

      world = MPI.COMM_WORLD
      print(f"Rank {world.rank} of {world.size} has the sum {world.allreduce(world.rank + 1)}")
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
    default: mpirun python -m mpi4py "$CUBEYARD_SCRIPT" "$@"
    help: Run by sh in the launcher. For Horovod, begin it with horovodrun python. Change it to run a program from the
      image or a workspace.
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
    default: horovod/horovod:0.28.1
    help: It must hold sh, tar, Python, and MPICH or Open MPI. It needs no ssh. Local runs use it only if an admin has
      turned containers on.

inputs:
  - name: input
    label: Input
    optional: true
    help: A file or folder that every member has at the path in CUBEYARD_INPUT.

outputs:
  - name: output
    label: Output
    kind: file
    help: The file or folder that the launcher, or else MPI's rank 0, makes at CUBEYARD_OUTPUT. Empty if it makes none.
  - name: value
    label: Value
    kind: value
    help: The text that the launcher, or else MPI's rank 0, writes to the file CUBEYARD_VALUE, for arguments, conditions and loops.

translations:
  zh:
    title: MPI 与 Horovod
    description: 用 mpirun 或 horovodrun 在多个工作进程上启动程序。
    category: 分布式训练
    groups.Members: 成员
    groups.Program: 程序
    groups.Environment: 运行环境
    arguments.workers.label: 工作进程数
    arguments.workers.help: 每个工作进程都获得任务所申请的资源。
    arguments.launcher_memory.label: 启动器的内存
    arguments.launcher_memory.help: 例如 8Gi。留空则与任务相同。
    arguments.processes.label: 每个成员的进程数
    arguments.processes.help: 留空时每个 GPU 一个进程；没有 GPU 则为一个。
    arguments.script.label: 脚本
    arguments.script.help: 每个成员都可在 CUBEYARD_SCRIPT 所指的路径找到这段 Python 代码。
    arguments.arguments.label: 命令行参数
    arguments.arguments.help: 命令中用 "$@" 读取，脚本中从 sys.argv 读取。
    arguments.command.label: 命令
    arguments.command.help: 由 sh 在启动器中执行。使用 Horovod 时请以 horovodrun python 开头。要运行镜像或工作区中的程序，请修改它。
    arguments.packages.label: 依赖包
    arguments.packages.help: 命令开始前由 pip 安装其中缺少的包。
    arguments.image.label: 镜像
    arguments.image.help: 镜像中必须有 sh、tar、Python，以及 MPICH 或 Open MPI；不需要 ssh。除非管理员启用了容器，本地运行不使用镜像。
    inputs.input.label: 输入
    inputs.input.help: 文件或文件夹，每个成员都可从 CUBEYARD_INPUT 所指的路径读取。
    outputs.output.label: 输出
    outputs.output.help: 启动器（否则为 MPI 的 rank 0）在 CUBEYARD_OUTPUT 处生成的文件或文件夹；未生成则为空。
    outputs.value.label: 值
    outputs.value.help: 启动器（否则为 MPI 的 rank 0）写入文件 CUBEYARD_VALUE 的文本，可用于参数、条件和循环。
