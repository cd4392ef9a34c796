import {
  AimOutlined,
  ApiOutlined,
  BarChartOutlined,
  BlockOutlined,
  CloudDownloadOutlined,
  CloudUploadOutlined,
  CodeOutlined,
  ContainerOutlined,
  DatabaseOutlined,
  ExperimentOutlined,
  FilterOutlined,
  MailOutlined,
  PictureOutlined,
  PythonOutlined,
  SafetyOutlined,
  ScissorOutlined,
  TableOutlined,
  ThunderboltOutlined,
} from "@ant-design/icons";
import type { CSSProperties } from "react";
import { SERIES } from "@/app/palette";
import styles from "./fields.module.css";
import type { TemplateSpec } from "./spec";

const [BLUE, ORANGE, GREEN, PINK, VIOLET, CYAN, YELLOW, GREY] = SERIES;
const LOOKS = {
  block: [BlockOutlined, BLUE],
  shell: [CodeOutlined, GREY],
  python: [PythonOutlined, BLUE],
  container: [ContainerOutlined, GREY],
  download: [CloudDownloadOutlined, CYAN],
  upload: [CloudUploadOutlined, CYAN],
  database: [DatabaseOutlined, CYAN],
  table: [TableOutlined, CYAN],
  filter: [FilterOutlined, CYAN],
  split: [ScissorOutlined, CYAN],
  image: [PictureOutlined, PINK],
  train: [ExperimentOutlined, VIOLET],
  boost: [ThunderboltOutlined, VIOLET],
  evaluate: [BarChartOutlined, GREEN],
  predict: [AimOutlined, PINK],
  api: [ApiOutlined, YELLOW],
  mail: [MailOutlined, YELLOW],
  approval: [SafetyOutlined, ORANGE],
} as const;
export const ICON_NAMES = Object.keys(LOOKS) as (keyof typeof LOOKS)[];

interface TemplateIconProps {
  spec: Pick<TemplateSpec, "icon" | "kind"> | undefined;
  size?: number;
}

export function TemplateIcon({ spec, size = 28 }: TemplateIconProps) {
  const name = ICON_NAMES.find((each) => each === spec?.icon) ?? (spec?.kind === "approval" ? "approval" : "block");
  const [Icon, tint] = LOOKS[name];
  const style = { "--tint": tint, width: size, height: size, fontSize: Math.round(size * 0.55) } as CSSProperties;
  return (
    <span aria-hidden className={styles.icon} style={style}>
      <Icon />
    </span>
  );
}
