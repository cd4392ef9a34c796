version: 1
name: use-dataset
title: Use dataset
description: Gives a version of a dataset to the tasks after it, and records which one the run used.
category: Data
icon: database
kind: use-dataset

arguments:
  - name: dataset
    label: Dataset
    type: text
    group: Dataset
    required: true
    help: As in churn@3. With churn@latest or churn, it is the newest version when this task starts.
  - name: format
    label: Format
    type: choice
    choices: [auto, csv, parquet, files]
    default: auto
    group: Dataset
    help: With auto, a table comes as one clean CSV file and media as a folder. With files, a table comes as it was uploaded.

outputs:
  - name: data
    label: Data
    help: The table, or the folder of files.
  - name: version
    label: Version
    kind: value
    help: The one that was used, as in churn@3.

translations:
  zh:
    title: 使用数据集
    description: 把数据集的某个版本交给后续任务，并记录本次运行所用的版本。
    category: 数据
    groups.Dataset: 数据集
    arguments.dataset.label: 数据集
    arguments.dataset.help: 形如 churn@3。写 churn@latest 或 churn 时，取本任务开始时的最新版本。
    arguments.format.label: 格式
    arguments.format.help: 选 auto 时，表格为一个整洁的 CSV 文件，媒体为一个文件夹；选 files 时，表格保持上传时的原样。
    outputs.data.label: 数据
    outputs.data.help: 表格，或存放文件的文件夹。
    outputs.version.label: 版本
    outputs.version.help: 实际使用的版本，形如 churn@3。
