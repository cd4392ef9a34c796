/** The colours of both themes. Style sheets read them as variables, such as `var(--surface)`. */
const light = {
  page: "#f6f7f9",
  surface: "#ffffff",
  raised: "#ffffff",
  sunken: "#f1f3f6",
  hover: "#eceff4",
  line: "#e3e6ec",
  "line-strong": "#c8cdd8",
  text: "#181c26",
  quiet: "#5b6375",
  faint: "#868ea0",
  accent: "#3a60dc",
  "accent-soft": "#ebf0ff",
  success: "#14804a",
  "success-soft": "#e5f6ec",
  danger: "#cf3030",
  "danger-soft": "#fdeceb",
  warning: "#a85f00",
  "warning-soft": "#fff3dc",
  shadow: "0 1px 2px rgb(20 26 40 / 6%), 0 2px 8px rgb(20 26 40 / 4%)",
};
export type Palette = typeof light;

const dark: Palette = {
  page: "#0f1218",
  surface: "#171b23",
  raised: "#1f242f",
  sunken: "#12151c",
  hover: "#232936",
  line: "#282e3b",
  "line-strong": "#434b5d",
  text: "#e8eaf0",
  quiet: "#a0a8ba",
  faint: "#757e92",
  accent: "#7d9bff",
  "accent-soft": "#1d2747",
  success: "#4cc88a",
  "success-soft": "#14301f",
  danger: "#ff7f78",
  "danger-soft": "#3a1a1b",
  warning: "#f0b24d",
  "warning-soft": "#382a10",
  shadow: "0 1px 2px rgb(0 0 0 / 40%), 0 2px 8px rgb(0 0 0 / 25%)",
};

export const palettes = { light, dark };
/** For the series of a chart. They read on both backgrounds. */
export const SERIES = ["#4a74f0", "#f08c2e", "#1fa97a", "#d9559a", "#8b66e0", "#1fa3c4", "#c9a512", "#8a93a6"];
