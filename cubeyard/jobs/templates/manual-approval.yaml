version: 1
name: manual-approval
title: Manual approval
description: Holds the tasks after it until someone approves on the run's page.
category: Control
icon: approval
kind: approval

arguments:
  - name: message
    label: Message
    type: text
    group: Approval
    help: What the approver should check.

translations:
  zh:
    title: 人工审批
    description: 在有人于运行页面批准之前，暂停其后的任务。
    category: 流程控制
    arguments.message.label: 说明
    arguments.message.help: 告诉审批人需要确认的内容。
    groups.Approval: 审批
