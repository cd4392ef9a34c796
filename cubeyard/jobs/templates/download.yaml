version: 1
name: download
title: Download
description: Fetches a file from a URL or a workspace, or a sample data set that needs no network.
category: Data
icon: download
image: cubeyard/runtime:0.1

command:
  - cubeyard-job
  - download
  - {if: {cond: {isPresent: url}, then: [{concat: [--url=, {inputValue: url}]}]}}
  - {if: {cond: {isPresent: path}, then: [{concat: [--path=, {inputValue: path}]}]}}
  - {if: {cond: {isPresent: sample}, then: [{concat: [--sample=, {inputValue: sample}]}]}}
  - {if: {cond: {isPresent: sha256}, then: [{concat: [--sha256=, {inputValue: sha256}]}]}}
  - {concat: [--data-to=, {outputPath: data}]}
environment:
  CUBEYARD_BEARER_TOKEN: {inputValue: token}

arguments:
  - name: url
    label: URL
    type: text
    group: Source
    help: An http or https address. Give one of URL, workspace file and sample data set.
  - name: path
    label: Workspace file
    type: path
    group: Source
    help: A file or folder in a workspace.
  - name: sample
    label: Sample data set
    type: choice
    group: Source
    choices: [breast-cancer, iris, wine, digits, diabetes]
    help: A table that comes with scikit-learn, with the answer in the column target. diabetes is for regression.
  - name: sha256
    label: SHA-256
    type: text
    group: Verification
    help: The task fails if the file has another checksum.
  - name: token
    label: Bearer token
    type: secret
    group: Verification
    help: A project secret, sent in the Authorization header to the URL's host alone.

outputs:
  - name: data
    label: Data
    kind: file
    help: The file, unchanged.

translations:
  zh:
    title: 下载
    description: 从网址或工作区获取文件，或使用无需联网的示例数据集。
    category: 数据
    arguments.url.label: 网址
    arguments.url.help: http 或 https 地址。网址、工作区文件和示例数据集三选一。
    groups.Source: 来源
    arguments.path.label: 工作区文件
    arguments.path.help: 工作区中的文件或文件夹。
    arguments.sample.label: 示例数据集
    arguments.sample.help: scikit-learn 自带的数据表，标签在 target 列。糖尿病数据集用于回归。
    arguments.sample.choices.breast-cancer: 乳腺癌诊断
    arguments.sample.choices.iris: 鸢尾花
    arguments.sample.choices.wine: 葡萄酒
    arguments.sample.choices.digits: 手写数字
    arguments.sample.choices.diabetes: 糖尿病
    arguments.sha256.label: SHA-256
    arguments.sha256.help: 文件的校验和不一致时任务失败。
    groups.Verification: 校验与认证
    arguments.token.label: Bearer 令牌
    arguments.token.help: 项目密钥，仅通过 Authorization 请求头发给该网址的主机。
    outputs.data.label: 数据
    outputs.data.help: 获取到的文件，内容不变。
