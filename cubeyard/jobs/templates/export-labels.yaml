version: 1
name: export-labels
title: Export labels
description: Publishes the labels of a labelling project, with their items, as a new dataset version.
category: Data
icon: upload
kind: export-labels

arguments:
  - name: labelling
    label: Labelling project
    type: text
    group: Labels
    required: true
    help: Its name in this project.
  - name: include
    label: Items
    type: choice
    choices: [accepted, done, all]
    default: done
    group: Labels
    help: Done is labelled or accepted. All adds what a model has pre-labelled, marked as the model's.
  - name: format
    label: Format
    type: choice
    choices: [csv, coco, yolo, label-studio]
    default: csv
    group: Version
    help: COCO and YOLO hold only boxes.
  - name: dataset
    label: Dataset
    type: text
    group: Version
    help: The one that gets the version. By default it is named after the labelling project and the format.

outputs:
  - name: version
    label: Version
    kind: value
    help: As in pets-coco@3, which is what Use dataset takes.
  - name: items
    label: Items
    kind: value
    help: How many were exported.

translations:
  zh:
    title: 导出标注
    description: 把标注项目的标注连同条目，发布为数据集的新版本。
    category: 数据
    groups.Labels: 标注
    groups.Version: 版本
    arguments.labelling.label: 标注项目
    arguments.labelling.help: 它在本项目中的名称。
    arguments.include.label: 条目
    arguments.include.help: done 指已标注或已通过的条目；all 还包括模型预标注的条目，并注明出自模型。
    arguments.format.label: 格式
    arguments.format.help: COCO 和 YOLO 只能保存矩形框。
    arguments.dataset.label: 数据集
    arguments.dataset.help: 新版本所属的数据集；默认以标注项目和格式命名。
    outputs.version.label: 版本
    outputs.version.help: 形如 pets-coco@3，可直接交给“使用数据集”。
    outputs.items.label: 条目数
    outputs.items.help: 导出的条目数量。
