version: 1
name: materialize-features
title: Materialise features
description: Brings the online values of a feature view up to date with its dataset or source.
category: Data
icon: thunderbolt
kind: materialize-features

arguments:
  - name: view
    label: Feature view
    type: text
    group: Features
    required: true
    help: Its name in this project.
  - name: full
    label: Write all keys
    type: boolean
    group: Features
    default: "false"
    help: Otherwise only the keys whose values have changed are written.

outputs:
  - name: keys
    label: Keys
    kind: value
    help: How many keys have a value.
  - name: keys_written
    label: Keys written
    kind: value
    help: How many of them this task wrote.

translations:
  zh:
    title: 物化特征
    description: 按数据集或数据源的最新内容，更新特征视图的在线值。
    category: 数据
    groups.Features: 特征
    arguments.view.label: 特征视图
    arguments.view.help: 它在本项目中的名称。
    arguments.full.label: 写入全部键
    arguments.full.help: 否则只写入值有变化的键。
    outputs.keys.label: 键数
    outputs.keys.help: 有值的键的数量。
    outputs.keys_written.label: 写入的键数
    outputs.keys_written.help: 其中由此任务写入的数量。
