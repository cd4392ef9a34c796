version: 1
name: evaluate-language-model
title: Evaluate a language model
description: Measures a model's loss and perplexity on held-out examples.
category: Language models
icon: audit
image: {inputValue: image}

gang:
  framework: pytorch
  roles:
    worker: {replicas: {inputValue: workers}}

command:
  - cubeyard-job
  - evaluate-language-model
  - {concat: [--data=, {inputPath: data}]}
  - {if: {cond: {isPresent: model_folder}, then: [{concat: [--model-folder=, {inputPath: model_folder}]}]}}
  - {if: {cond: {isPresent: model}, then: [{concat: [--model=, {inputValue: model}]}]}}
  - {if: {cond: {isPresent: revision}, then: [{concat: [--revision=, {inputValue: revision}]}]}}
  - {concat: [--max-length=, {inputValue: max_length}]}
  - {concat: [--micro-batch-size=, {inputValue: micro_batch_size}]}
  - {concat: [--precision=, {inputValue: precision}]}
  - {concat: [--trust-code=, {inputValue: trust_code}]}
  - {concat: [--allow-pickle=, {inputValue: allow_pickle}]}
  - {if: {cond: {isPresent: packages}, then: [{concat: [--packages=, {inputValue: packages}]}]}}
  - {concat: [--loss-to=, {outputPath: loss}]}
  - {concat: [--perplexity-to=, {outputPath: perplexity}]}
environment:
  CUBEYARD_HUB_TOKEN: {inputValue: token}
  CUBEYARD_PROCESSES_PER_WORKER: {inputValue: processes}
  CUBEYARD_METRICS_PATH: {outputPath: mlpipeline-metrics}

arguments:
  - name: model
    label: Model
    type: text
    group: Model
    help: A name on the Hugging Face hub, such as HuggingFaceTB/SmolLM2-135M-Instruct, or a folder in a workspace.
      Give this or the input.
  - name: revision
    label: Revision
    type: text
    group: Model
    help: A branch, tag or commit on the hub. Without it, main.
  - name: max_length
    label: Longest sequence
    type: number
    group: Model
    integer: true
    minimum: "8"
    maximum: "1048576"
    default: "1024"
    help: In tokens, and at most what the model takes. A longer text is split, and a longer prompt or chat is cut.
  - name: workers
    label: Workers
    type: number
    group: Compute
    integer: true
    minimum: "1"
    maximum: "512"
    default: "1"
    help: Each gets the task's resources, and holds the whole model.
  - name: processes
    label: Processes per worker
    type: number
    group: Compute
    integer: true
    minimum: "1"
    maximum: "256"
    help: Without it, one for each GPU, or one.
  - name: micro_batch_size
    label: Sequences at once
    type: number
    group: Compute
    integer: true
    minimum: "1"
    maximum: "4096"
    default: "4"
    help: In each process. Fewer need less memory, and do not change the batch.
  - name: precision
    label: Precision
    type: choice
    group: Compute
    choices: [auto, float32, bfloat16, float16]
    default: auto
    help: auto is bfloat16 on a GPU that has it, and otherwise float32.
  - name: token
    label: Hub token
    type: secret
    group: Trust
    help: A project secret, for a private or gated model. One that is called HF_TOKEN is used without being named.
  - name: trust_code
    label: Run the model's code
    type: boolean
    group: Trust
    default: "false"
    help: Some models bring their own Python. It can read all that the task can, the project's secrets included.
  - name: allow_pickle
    label: Load pickled weights
    type: boolean
    group: Trust
    default: "false"
    help: For a model without safetensors. A pickle can be made to run code.
  - name: packages
    label: Packages
    type: list
    group: Environment
    help: Installed by pip, such as torch==2.8.0. Missing torch, transformers and peft are installed anyway.
  - name: image
    label: Image
    type: text
    group: Environment
    required: true
    default: cubeyard/runtime:0.1
    help: It must be built on Cubeyard's runtime image. Local runs use it only if an admin has turned containers on.

inputs:
  - name: data
    label: Test data
    help: JSON Lines, each with text, with prompt and completion, or with messages.
  - name: model_folder
    label: Model folder
    optional: true
    help: A model or an adapter from another task, in place of the argument.

outputs:
  - name: loss
    label: Loss
    kind: value
    help: The mean cross-entropy of a token, in nats. Lower is better.
  - name: perplexity
    label: Perplexity
    kind: value
    help: e to the power of the loss.
  - name: mlpipeline-metrics
    label: Metrics
    kind: file
    help: The final numbers, shown on the run's page.

translations:
  zh:
    title: 评估语言模型
    description: 计算模型在留出样本上的损失和困惑度。
    category: 语言模型
    groups.Model: 模型
    groups.Compute: 计算
    groups.Trust: 认证与信任
    groups.Environment: 运行环境
    arguments.model.label: 模型
    arguments.model.help: Hugging Face 上的名称（例如 HuggingFaceTB/SmolLM2-135M-Instruct）或工作区中的文件夹。与输入二选一。
    arguments.revision.label: 版本
    arguments.revision.help: Hub 上的分支、标签或提交。留空则为 main。
    arguments.max_length.label: 最大序列长度
    arguments.max_length.help: 以 token 计，不超过模型的上限。更长的文本会被分段，更长的提示或对话会被截断。
    arguments.workers.label: 工作进程数
    arguments.workers.help: 每个工作进程都获得任务所申请的资源，并持有完整的模型。
    arguments.processes.label: 每个成员的进程数
    arguments.processes.help: 留空时每个 GPU 一个进程；没有 GPU 则为一个。
    arguments.micro_batch_size.label: 单次计算的序列数
    arguments.micro_batch_size.help: 每个进程一次计算的序列数。调小可节省内存，且不改变批大小。
    arguments.precision.label: 精度
    arguments.precision.help: 自动时，支持 bfloat16 的 GPU 使用 bfloat16，否则使用 float32。
    arguments.precision.choices.auto: 自动
    arguments.token.label: Hub 令牌
    arguments.token.help: 项目密钥，用于私有或受限的模型。名为 HF_TOKEN 的密钥无需填写即会生效。
    arguments.trust_code.label: 运行模型自带的代码
    arguments.trust_code.help: 有些模型自带 Python 代码。它能读取任务可读取的一切，包括项目密钥。
    arguments.allow_pickle.label: 加载 pickle 权重
    arguments.allow_pickle.help: 用于没有 safetensors 的模型。pickle 文件可能被用来执行代码。
    arguments.packages.label: 依赖包
    arguments.packages.help: 由 pip 安装，例如 torch==2.8.0。缺少 torch、transformers 或 peft 时会自动安装。
    arguments.image.label: 镜像
    arguments.image.help: 必须基于 Cubeyard 的运行时镜像构建。除非管理员启用了容器，本地运行不使用镜像。
    inputs.data.label: 测试数据
    inputs.data.help: JSON Lines，每行包含 text，或 prompt 和 completion，或 messages。
    inputs.model_folder.label: 模型文件夹
    inputs.model_folder.help: 其他任务输出的模型或适配器，用来代替“模型”参数。
    outputs.loss.label: 损失
    outputs.loss.help: 每个 token 的平均交叉熵，单位为奈特，越低越好。
    outputs.perplexity.label: 困惑度
    outputs.perplexity.help: e 的损失次幂。
    outputs.mlpipeline-metrics.label: 指标
    outputs.mlpipeline-metrics.help: 最终的各项数值，显示在运行页面上。
