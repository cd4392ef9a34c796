import { defineText } from "@/app/i18n";

export const useText = defineText(
  "operations",
  {
    Pending: "Waiting",
    Running: "Working",
    cancel: "Cancel",
    share: "{{done}} of {{total}}",
    rows: "{{amount}} rows",
    files: "{{amount}} files",
    items: "{{amount}} items",
  },
  {
    Pending: "等待中",
    Running: "处理中",
    cancel: "取消",
    share: "{{done}} / {{total}}",
    rows: "{{amount}} 行",
    files: "{{amount}} 个文件",
    items: "{{amount}} 项",
  },
);
