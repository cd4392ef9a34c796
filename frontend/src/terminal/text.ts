import { defineText } from "@/app/i18n";

export const useText = defineText(
  "terminal",
  {
    label: "Terminal",
    connecting: "Connecting…",
    open: "Connected",
    leave: "Shift+Tab leaves the terminal",
    exited: "The shell ended with code {{code}}.",
    lost: "The connection was lost.",
    unreachable: "No connection could be made. A proxy before the server must pass WebSockets and the Host header on.",
    again: "Open a new shell",
    reconnecting: "The connection was lost. The shell goes on, and this page is reconnecting…",
    reconnect: "Reconnect",
    debug: {
      open: "Debug shell",
      help: "A shell with this task's image, mounts, variables and inputs",
      title: "Debug shell for {{name}}",
      parameters: "The task needs values for the pipeline's parameters.",
      start: "Open the shell",
    },
  },
  {
    label: "终端",
    connecting: "正在连接…",
    open: "已连接",
    leave: "按 Shift+Tab 离开终端",
    exited: "Shell 已退出，退出码为 {{code}}。",
    lost: "连接已断开。",
    unreachable: "无法建立连接。服务器前的代理需要转发 WebSocket 和 Host 请求头。",
    again: "打开新的 Shell",
    reconnecting: "连接已断开。Shell 仍在运行，正在重新连接…",
    reconnect: "重新连接",
    debug: {
      open: "调试 Shell",
      help: "打开一个带有此任务的镜像、挂载、变量和输入的 Shell",
      title: "{{name}} 的调试 Shell",
      parameters: "此任务需要流水线参数的取值。",
      start: "打开 Shell",
    },
  },
);
