version: 1
name: copy-from-source
title: Copy from source
description: Copies a table or the result of a query from a database or a bucket into a new version of a dataset.
category: Data
icon: database
kind: copy-from-source

arguments:
  - name: source
    label: Source
    type: text
    group: Rows
    required: true
    help: The name of one of the project's sources.
  - name: table
    label: Table
    type: text
    group: Rows
    help: Such as sales.orders, or events/*.parquet in a bucket. Give either this or SQL.
  - name: sql
    label: SQL
    type: code
    language: sql
    group: Rows
    help: One query. Write :day for a value that changes, and give it under Parameters.
  - name: parameters
    label: Parameters
    type: json
    group: Rows
    help: 'The values of the query''s :names, such as {"day": "2025-03-01"}. They never become SQL.'
  - name: options
    label: Reading options
    type: json
    group: Rows
    help: 'For a bucket''s files that can be read in more than one way, such as {"date_order": "dmy"}.'
  - name: dataset
    label: Dataset
    type: text
    group: Version
    required: true
    help: The dataset that gets the version. It is made if it is new.
  - name: description
    label: Description
    type: text
    group: Version
    help: What this version holds.

outputs:
  - name: version
    label: Version
    kind: value
    help: As in orders@3, which is what Use dataset takes.
  - name: number
    label: Number
    kind: value
    help: The version's number alone.
  - name: rows
    label: Rows
    kind: value
    help: How many were copied.

translations:
  zh:
    title: 从数据源复制
    description: 把数据库或存储桶中的一张表或一次查询的结果，复制为数据集的新版本。
    category: 数据
    groups.Rows: 数据行
    groups.Version: 版本
    arguments.source.label: 数据源
    arguments.source.help: 本项目中某个数据源的名称。
    arguments.table.label: 表
    arguments.table.help: 例如 sales.orders，或存储桶中的 events/*.parquet。表和 SQL 二选一。
    arguments.sql.label: SQL
    arguments.sql.help: 一条查询。会变化的值写作 :day，并在“参数”中给出。
    arguments.parameters.label: 参数
    arguments.parameters.help: '查询中各个 :name 的值，例如 {"day": "2025-03-01"}。它们不会被当作 SQL。'
    arguments.options.label: 读取选项
    arguments.options.help: '用于存储桶中有多种读法的文件，例如 {"date_order": "dmy"}。'
    arguments.dataset.label: 数据集
    arguments.dataset.help: 新版本所属的数据集；不存在时会自动创建。
    arguments.description.label: 描述
    arguments.description.help: 此版本包含的内容。
    outputs.version.label: 版本
    outputs.version.help: 形如 orders@3，可直接交给“使用数据集”。
    outputs.number.label: 版本号
    outputs.number.help: 仅版本的编号。
    outputs.rows.label: 行数
    outputs.rows.help: 复制的行数。
