version: 1
name: train-language-model
title: Train a language model
description: Trains a language model from random weights, with a new tokenizer or with another model's architecture.
category: Language models
icon: message
image: {inputValue: image}

gang:
  framework: pytorch
  roles:
    worker: {replicas: {inputValue: workers}}

command:
  - cubeyard-job
  - train-language-model
  - {concat: [--data=, {inputPath: data}]}
  - {if: {cond: {isPresent: validation}, then: [{concat: [--validation=, {inputPath: validation}]}]}}
  - {if: {cond: {isPresent: model_folder}, then: [{concat: [--model-folder=, {inputPath: model_folder}]}]}}
  - {concat: [--layers=, {inputValue: layers}]}
  - {concat: [--width=, {inputValue: width}]}
  - {concat: [--heads=, {inputValue: heads}]}
  - {concat: [--vocabulary=, {inputValue: vocabulary}]}
  - {if: {cond: {isPresent: model}, then: [{concat: [--model=, {inputValue: model}]}]}}
  - {if: {cond: {isPresent: revision}, then: [{concat: [--revision=, {inputValue: revision}]}]}}
  - {concat: [--epochs=, {inputValue: epochs}]}
  - {if: {cond: {isPresent: steps}, then: [{concat: [--steps=, {inputValue: steps}]}]}}
  - {concat: [--batch-size=, {inputValue: batch_size}]}
  - {if: {cond: {isPresent: learning_rate}, then: [{concat: [--learning-rate=, {inputValue: learning_rate}]}]}}
  - {concat: [--schedule=, {inputValue: schedule}]}
  - {concat: [--warmup=, {inputValue: warmup}]}
  - {concat: [--weight-decay=, {inputValue: weight_decay}]}
  - {concat: [--max-length=, {inputValue: max_length}]}
  - {concat: [--seed=, {inputValue: seed}]}
  - {if: {cond: {isPresent: checkpoints}, then: [{concat: [--checkpoints=, {inputValue: checkpoints}]}]}}
  - {concat: [--checkpoint-steps=, {inputValue: checkpoint_steps}]}
  - {concat: [--micro-batch-size=, {inputValue: micro_batch_size}]}
  - {concat: [--precision=, {inputValue: precision}]}
  - {concat: [--recompute=, {inputValue: recompute}]}
  - {concat: [--trust-code=, {inputValue: trust_code}]}
  - {if: {cond: {isPresent: packages}, then: [{concat: [--packages=, {inputValue: packages}]}]}}
  - {concat: [--model-to=, {outputPath: model}]}
  - {concat: [--loss-to=, {outputPath: loss}]}
environment:
  CUBEYARD_HUB_TOKEN: {inputValue: token}
  CUBEYARD_PROCESSES_PER_WORKER: {inputValue: processes}
  CUBEYARD_METRICS_PATH: {outputPath: mlpipeline-metrics}

arguments:
  - name: layers
    label: Layers
    type: number
    group: Architecture
    integer: true
    minimum: "1"
    maximum: "128"
    default: "4"
    help: Of a new Llama model.
  - name: width
    label: Width
    type: number
    group: Architecture
    integer: true
    minimum: "16"
    maximum: "16384"
    default: "256"
    help: The hidden size, a multiple of twice the heads.
  - name: heads
    label: Heads
    type: number
    group: Architecture
    integer: true
    minimum: "1"
    maximum: "128"
    default: "4"
    help: Attention heads in each layer.
  - name: vocabulary
    label: Vocabulary
    type: number
    group: Architecture
    integer: true
    minimum: "260"
    maximum: "262144"
    default: "8192"
    help: The most tokens of the tokenizer that is learned from the data.
  - name: model
    label: Like the model
    type: text
    group: Architecture
    help: A hub name or a folder whose architecture and tokenizer replace the four above. Its weights are not used.
  - name: revision
    label: Revision
    type: text
    group: Architecture
    help: A branch, tag or commit on the hub. Without it, main.
  - name: epochs
    label: Epochs
    type: number
    group: Training
    minimum: "0.001"
    maximum: "10000"
    default: "1"
    help: Passes over the data. It may be a fraction.
  - name: steps
    label: Steps
    type: number
    group: Training
    integer: true
    minimum: "1"
    maximum: "100000000"
    help: If it is given, it replaces the epochs.
  - name: batch_size
    label: Batch size
    type: number
    group: Training
    integer: true
    minimum: "1"
    maximum: "65536"
    default: "16"
    help: The sequences of one step, over all workers together.
  - name: learning_rate
    label: Learning rate
    type: number
    group: Training
    minimum: "1e-9"
    maximum: "1"
    help: At its peak. Without it, 1e-3.
  - name: schedule
    label: Schedule
    type: choice
    group: Training
    choices: [cosine, linear, constant]
    default: cosine
    help: How the learning rate falls after the warm-up.
  - name: warmup
    label: Warm-up
    type: number
    group: Training
    minimum: "0"
    maximum: "1"
    default: "0.05"
    help: The share of the steps over which the learning rate rises.
  - name: weight_decay
    label: Weight decay
    type: number
    group: Training
    minimum: "0"
    maximum: "1"
    default: "0.01"
    help: AdamW's, for all but biases and norms.
  - name: max_length
    label: Longest sequence
    type: number
    group: Training
    integer: true
    minimum: "8"
    maximum: "1048576"
    default: "1024"
    help: In tokens, and at most what the model takes. A longer text is split, and a longer prompt or chat is cut.
  - name: seed
    label: Seed
    type: number
    group: Training
    integer: true
    minimum: "0"
    maximum: "4294967295"
    default: "42"
    help: It sets new weights, dropout and the order of the examples.
  - name: checkpoints
    label: Folder
    type: path
    group: Checkpoints
    help: A folder in a workspace, from which a later run can go on. Without it, only a retry resumes, and the
      checkpoint is removed on success.
  - name: checkpoint_steps
    label: Steps between checkpoints
    type: number
    group: Checkpoints
    integer: true
    minimum: "1"
    maximum: "100000000"
    default: "100"
    help: Only the newest is kept. The held-out loss is charted as often.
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
  - name: recompute
    label: Recompute activations
    type: boolean
    group: Compute
    default: "false"
    help: Gradient checkpointing, which saves memory and takes longer.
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
    label: Training data
    help: JSON Lines, each with text, with prompt and completion, or with messages.
  - name: validation
    label: Validation data
    optional: true
    help: Held-out examples, whose loss is charted during the training.
  - name: model_folder
    label: Model folder
    optional: true
    help: Another task's model, whose architecture and tokenizer are taken.

outputs:
  - name: model
    label: Model
    kind: file
    help: A Transformers folder with its tokenizer, which loads with from_pretrained.
  - name: loss
    label: Loss
    kind: value
    help: On the validation data, or without it, of the last step.
  - name: mlpipeline-metrics
    label: Metrics
    kind: file
    help: The final numbers, shown on the run's page.

translations:
  zh:
    title: 训练语言模型
    description: 从随机权重开始训练语言模型，可新建分词器，也可沿用其他模型的结构。
    category: 语言模型
    groups.Architecture: 模型结构
    groups.Training: 训练
    groups.Checkpoints: 检查点
    groups.Compute: 计算
    groups.Trust: 认证与信任
    groups.Environment: 运行环境
    arguments.layers.label: 层数
    arguments.layers.help: 新建 Llama 模型的层数。
    arguments.width.label: 宽度
    arguments.width.help: 隐藏层维度，须为注意力头数两倍的整数倍。
    arguments.heads.label: 注意力头数
    arguments.heads.help: 每层的注意力头数。
    arguments.vocabulary.label: 词表大小
    arguments.vocabulary.help: 从数据中学得的分词器最多包含的 token 数。
    arguments.model.label: 沿用模型
    arguments.model.help: Hub 名称或文件夹，其结构和分词器取代以上四项，不使用其权重。
    arguments.revision.label: 版本
    arguments.revision.help: Hub 上的分支、标签或提交。留空则为 main。
    arguments.epochs.label: 轮数
    arguments.epochs.help: 遍历数据的次数，可以是小数。
    arguments.steps.label: 步数
    arguments.steps.help: 填写后取代轮数。
    arguments.batch_size.label: 批大小
    arguments.batch_size.help: 每一步的序列数，为所有工作进程之和。
    arguments.learning_rate.label: 学习率
    arguments.learning_rate.help: 峰值学习率。留空则为 1e-3。
    arguments.schedule.label: 学习率调度
    arguments.schedule.help: 预热之后学习率的下降方式。
    arguments.schedule.choices.cosine: 余弦
    arguments.schedule.choices.linear: 线性
    arguments.schedule.choices.constant: 恒定
    arguments.warmup.label: 预热比例
    arguments.warmup.help: 学习率逐步升高的步数所占比例。
    arguments.weight_decay.label: 权重衰减
    arguments.weight_decay.help: AdamW 的权重衰减，不作用于偏置和归一化层。
    arguments.max_length.label: 最大序列长度
    arguments.max_length.help: 以 token 计，不超过模型的上限。更长的文本会被分段，更长的提示或对话会被截断。
    arguments.seed.label: 随机种子
    arguments.seed.help: 决定新权重、dropout 和样本顺序。
    arguments.checkpoints.label: 文件夹
    arguments.checkpoints.help: 工作区中的文件夹，之后的运行可从这里继续训练。留空时只有重试会续训，成功后检查点即被删除。
    arguments.checkpoint_steps.label: 保存间隔步数
    arguments.checkpoint_steps.help: 只保留最新的检查点。验证损失也按此间隔绘制。
    arguments.workers.label: 工作进程数
    arguments.workers.help: 每个工作进程都获得任务所申请的资源，并持有完整的模型。
    arguments.processes.label: 每个成员的进程数
    arguments.processes.help: 留空时每个 GPU 一个进程；没有 GPU 则为一个。
    arguments.micro_batch_size.label: 单次计算的序列数
    arguments.micro_batch_size.help: 每个进程一次计算的序列数。调小可节省内存，且不改变批大小。
    arguments.precision.label: 精度
    arguments.precision.help: 自动时，支持 bfloat16 的 GPU 使用 bfloat16，否则使用 float32。
    arguments.precision.choices.auto: 自动
    arguments.recompute.label: 重算激活值
    arguments.recompute.help: 即梯度检查点，以更长的时间换取更少的内存。
    arguments.token.label: Hub 令牌
    arguments.token.help: 项目密钥，用于私有或受限的模型。名为 HF_TOKEN 的密钥无需填写即会生效。
    arguments.trust_code.label: 运行模型自带的代码
    arguments.trust_code.help: 有些模型自带 Python 代码。它能读取任务可读取的一切，包括项目密钥。
    arguments.packages.label: 依赖包
    arguments.packages.help: 由 pip 安装，例如 torch==2.8.0。缺少 torch、transformers 或 peft 时会自动安装。
    arguments.image.label: 镜像
    arguments.image.help: 必须基于 Cubeyard 的运行时镜像构建。除非管理员启用了容器，本地运行不使用镜像。
    inputs.data.label: 训练数据
    inputs.data.help: JSON Lines，每行包含 text，或 prompt 和 completion，或 messages。
    inputs.validation.label: 验证数据
    inputs.validation.help: 留出的样本，其损失会在训练过程中绘制。
    inputs.model_folder.label: 模型文件夹
    inputs.model_folder.help: 其他任务输出的模型，沿用其结构和分词器。
    outputs.model.label: 模型
    outputs.model.help: 包含分词器的 Transformers 文件夹，可用 from_pretrained 加载。
    outputs.loss.label: 损失
    outputs.loss.help: 验证数据上的损失；没有验证数据时为最后一步的损失。
    outputs.mlpipeline-metrics.label: 指标
    outputs.mlpipeline-metrics.help: 最终的各项数值，显示在运行页面上。
