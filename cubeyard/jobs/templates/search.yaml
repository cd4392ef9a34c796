version: 1
name: search
title: Hyperparameter search
description: Runs a study, and hands its best parameters to the tasks after it.
category: Control
icon: aim
kind: search

arguments:
  - name: space
    label: Search space
    type: code
    language: yaml
    required: true
    default: |
      lr: {type: float, min: 0.0001, max: 1, log: true}
      layers: {type: int, min: 1, max: 4}
      optimizer: {type: choice, values: [adam, sgd]}
    group: Search
    help: Each parameter's range or choices, as in a study's file. NNI's JSON is accepted too.
  - name: metric
    label: Metric
    type: text
    required: true
    default: loss
    group: Search
    help: A trial reports it by printing NAME=VALUE.
  - name: direction
    label: Direction
    type: choice
    choices: [minimize, maximize]
    default: minimize
    group: Search
    help: Whether a lower or a higher value is better.
  - name: sampler
    label: Sampler
    type: choice
    choices: [tpe, random, grid, cmaes, gp, sobol]
    default: tpe
    group: Search
    help: How the next parameters are chosen.
  - name: pruner
    label: Early stopping
    type: choice
    choices: [none, median, hyperband]
    default: none
    group: Search
    help: It needs trials that report the metric as they go.
  - name: seed
    label: Seed
    type: number
    integer: true
    minimum: '0'
    maximum: '4294967295'
    group: Search
    help: Makes the draws repeatable.
  - name: code
    label: Python code
    type: code
    language: python
    group: Trial
    help: Each trial runs it as trial.py. Its parameters are JSON in the variable CUBEYARD_TRIAL_PARAMETERS.
  - name: command
    label: Command
    type: list
    group: Trial
    help: In its words, {{parameters.NAME}} stands for a parameter's value.
  - name: pipeline
    label: Pipeline
    type: text
    group: Trial
    help: Instead of code or a command, one of the project's pipelines. It gets the searched parameters by name.
  - name: arguments
    label: Fixed arguments
    type: json
    group: Trial
    help: An object with a pipeline's other parameters, or with a command's variables.
  - name: nni
    label: Written for NNI
    type: boolean
    default: 'false'
    group: Trial
    help: The code calls nni.get_next_parameter and nni.report_final_result.
  - name: image
    label: Image
    type: text
    group: Trial
    help: For code or a command. By default python:3.12-slim.
  - name: cpu
    label: CPU of a trial
    type: text
    group: Trial
    help: Such as 2 or 500m.
  - name: memory
    label: Memory of a trial
    type: text
    group: Trial
    help: Such as 4Gi.
  - name: gpu
    label: GPUs of a trial
    type: text
    group: Trial
    help: A number of devices.
  - name: trials
    label: Trials
    type: number
    integer: true
    minimum: '1'
    maximum: '100000'
    default: '20'
    group: Budget
    help: How many in all.
  - name: parallelism
    label: Trials at once
    type: number
    integer: true
    minimum: '1'
    maximum: '256'
    default: '2'
    group: Budget
    help: How many run side by side.
  - name: seconds
    label: Time limit in seconds
    type: number
    minimum: '1'
    group: Budget
    help: Trials that are under way then are stopped.
  - name: failures
    label: Failures allowed
    type: number
    integer: true
    minimum: '0'
    group: Budget
    help: One more fails the task.
  - name: goal
    label: Goal
    type: number
    group: Budget
    help: The search ends once a trial reaches it.

outputs:
  - name: best
    label: Best parameters
    kind: value
    help: A JSON object, in which numbers are numbers.
  - name: flags
    label: Best parameters as flags
    kind: value
    help: A list such as ["--lr", "0.01"], for the arguments of a script.
  - name: value
    label: Best value
    kind: value
    help: The best trial's metric.
  - name: trial
    label: Best trial
    kind: value
    help: Its number.
  - name: run
    label: Run of the best trial
    kind: value
    help: That run's id.
  - name: study
    label: Study
    kind: value
    help: Its id.

translations:
  zh:
    title: 超参搜索
    description: 运行一次超参搜索，并把最佳参数交给其后的任务。
    category: 流程控制
    arguments.space.label: 搜索空间
    arguments.space.help: 每个参数的范围或候选值，写法与超参搜索文件相同。也接受 NNI 的 JSON。
    arguments.metric.label: 指标
    arguments.metric.help: 试验通过打印 NAME=VALUE 来上报。
    arguments.direction.label: 方向
    arguments.direction.help: 指标是越小越好还是越大越好。
    arguments.sampler.label: 搜索算法
    arguments.sampler.help: 如何选择下一组参数。
    arguments.pruner.label: 早停
    arguments.pruner.help: 需要试验在运行过程中持续上报指标。
    arguments.seed.label: 随机种子
    arguments.seed.help: 使抽样可以重现。
    arguments.code.label: Python 代码
    arguments.code.help: 每个试验将其作为 trial.py 运行。参数以 JSON 形式放在环境变量 CUBEYARD_TRIAL_PARAMETERS 中。
    arguments.command.label: 命令
    arguments.command.help: 其中的 {{parameters.NAME}} 代表参数的取值。
    arguments.pipeline.label: 流水线
    arguments.pipeline.help: 也可以不写代码或命令，改用项目中的一条流水线。被搜索的参数按名称传入。
    arguments.arguments.label: 固定参数
    arguments.arguments.help: 一个对象，内容是流水线的其他参数，或命令的环境变量。
    arguments.nni.label: 为 NNI 编写
    arguments.nni.help: 代码会调用 nni.get_next_parameter 和 nni.report_final_result。
    arguments.image.label: 镜像
    arguments.image.help: 用于代码或命令，默认为 python:3.12-slim。
    arguments.cpu.label: 每个试验的 CPU
    arguments.cpu.help: 例如 2 或 500m。
    arguments.memory.label: 每个试验的内存
    arguments.memory.help: 例如 4Gi。
    arguments.gpu.label: 每个试验的 GPU
    arguments.gpu.help: 设备的数量。
    arguments.trials.label: 试验数
    arguments.trials.help: 试验的总数。
    arguments.parallelism.label: 并行数
    arguments.parallelism.help: 同时运行的试验数。
    arguments.seconds.label: 时间上限（秒）
    arguments.seconds.help: 到时仍在运行的试验会被停止。
    arguments.failures.label: 允许失败的次数
    arguments.failures.help: 再多失败一次，任务即失败。
    arguments.goal.label: 目标值
    arguments.goal.help: 有试验达到该值后，搜索即结束。
    outputs.best.label: 最佳参数
    outputs.best.help: 一个 JSON 对象，其中的数字保持为数字。
    outputs.flags.label: 最佳参数（命令行形式）
    outputs.flags.help: 形如 ["--lr", "0.01"] 的列表，可用作脚本的参数。
    outputs.value.label: 最佳指标值
    outputs.value.help: 最佳试验的指标值。
    outputs.trial.label: 最佳试验
    outputs.trial.help: 它的编号。
    outputs.run.label: 最佳试验的运行
    outputs.run.help: 该运行的 ID。
    outputs.study.label: 超参搜索
    outputs.study.help: 它的 ID。
    groups.Search: 搜索
    groups.Trial: 试验
    groups.Budget: 预算
