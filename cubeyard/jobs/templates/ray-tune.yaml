version: 1
name: ray-tune
title: Ray Tune
description: Runs a Ray Tune script on a Ray cluster, and shows its trials as a study.
category: Distributed training
icon: aim
image: {inputValue: image}

gang:
  framework: ray
  roles:
    head: {cpu: 100m, memory: {inputValue: head_memory}}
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
  CUBEYARD_TUNE_METRIC: {inputValue: metric}
  CUBEYARD_TUNE_MODE: {inputValue: mode}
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
  - name: head_memory
    label: Memory of the head
    type: text
    group: Members
    help: Such as 8Gi. Without it, the task's.
  - name: script
    label: Script
    type: code
    group: Program
    language: python
    default: |
      from ray import tune


      def objective(config):
          tune.report({"loss": (config["x"] - 2) ** 2})


      settings = tune.TuneConfig(metric="loss", mode="min", num_samples=8)
      results = tune.Tuner(objective, param_space={"x": tune.uniform(-5, 5)}, tune_config=settings).fit()
      print(results.get_best_result().config)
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
    help: Run by sh in the head, once all workers have joined. Change it to run a program from the image or a
      workspace.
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
    default: rayproject/ray:2.61.0
    help: It must hold sh, Python and ray[tune], unless that is among the packages. Local runs use it only if an admin
      has turned containers on.
  - name: metric
    label: Metric
    type: text
    group: Study
    help: What the study ranks its trials by. Without it, the metric that the script gives Tune.
  - name: mode
    label: Best is
    type: choice
    group: Study
    choices: [min, max]
    default: min
    help: Whether the metric named here should be low or high.

inputs:
  - name: input
    label: Input
    optional: true
    help: A file or folder that every member has at the path in CUBEYARD_INPUT.

outputs:
  - name: output
    label: Output
    kind: file
    help: The file or folder that the head makes at CUBEYARD_OUTPUT. Empty if it makes none.
  - name: value
    label: Value
    kind: value
    help: The text that the head writes to the file CUBEYARD_VALUE, for arguments, conditions and loops.

translations:
  zh:
    title: Ray Tune 超参数搜索
    description: 在 Ray 集群上运行 Ray Tune 脚本，并把各次试验显示为一项搜索。
    category: 分布式训练
    groups.Members: 成员
    groups.Program: 程序
    groups.Environment: 运行环境
    groups.Study: 搜索
    arguments.workers.label: 工作进程数
    arguments.workers.help: 每个工作进程都获得任务所申请的资源。
    arguments.head_memory.label: 头节点的内存
    arguments.head_memory.help: 例如 8Gi。留空则与任务相同。
    arguments.script.label: 脚本
    arguments.script.help: 每个成员都可在 CUBEYARD_SCRIPT 所指的路径找到这段 Python 代码。
    arguments.arguments.label: 命令行参数
    arguments.arguments.help: 命令中用 "$@" 读取，脚本中从 sys.argv 读取。
    arguments.command.label: 命令
    arguments.command.help: 由 sh 在所有工作进程加入后的头节点中执行。要运行镜像或工作区中的程序，请修改它。
    arguments.packages.label: 依赖包
    arguments.packages.help: 命令开始前由 pip 安装其中缺少的包。
    arguments.image.label: 镜像
    arguments.image.help: 镜像中必须有 sh、Python 和 ray[tune]（也可列在依赖包中）。除非管理员启用了容器，本地运行不使用镜像。
    arguments.metric.label: 指标
    arguments.metric.help: 用于给试验排序的指标。留空则使用脚本传给 Tune 的指标。
    arguments.mode.label: 最优方向
    arguments.mode.help: 此处填写的指标是越小越好（min）还是越大越好（max）。
    inputs.input.label: 输入
    inputs.input.help: 文件或文件夹，每个成员都可从 CUBEYARD_INPUT 所指的路径读取。
    outputs.output.label: 输出
    outputs.output.help: 头节点在 CUBEYARD_OUTPUT 处生成的文件或文件夹；未生成则为空。
    outputs.value.label: 值
    outputs.value.help: 头节点写入文件 CUBEYARD_VALUE 的文本，可用于参数、条件和循环。
