import {
  AimOutlined,
  ApartmentOutlined,
  ApiOutlined,
  AuditOutlined,
  BarChartOutlined,
  BlockOutlined,
  BookOutlined,
  CloudDownloadOutlined,
  CloudUploadOutlined,
  ClusterOutlined,
  CodeOutlined,
  ContainerOutlined,
  DatabaseOutlined,
  DeploymentUnitOutlined,
  ExperimentOutlined,
  FilterOutlined,
  FireOutlined,
  MailOutlined,
  MessageOutlined,
  NumberOutlined,
  PictureOutlined,
  PythonOutlined,
  SafetyOutlined,
  ScissorOutlined,
  SoundOutlined,
  StarOutlined,
  SyncOutlined,
  TableOutlined,
  ThunderboltOutlined,
  ToolOutlined,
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
  notebook: [BookOutlined, ORANGE],
  image: [PictureOutlined, PINK],
  train: [ExperimentOutlined, VIOLET],
  boost: [ThunderboltOutlined, VIOLET],
  evaluate: [BarChartOutlined, GREEN],
  predict: [AimOutlined, PINK],
  cluster: [ClusterOutlined, VIOLET],
  fire: [FireOutlined, ORANGE],
  deployment: [DeploymentUnitOutlined, ORANGE],
  tree: [ApartmentOutlined, GREEN],
  thunderbolt: [ThunderboltOutlined, CYAN],
  star: [StarOutlined, ORANGE],
  ring: [SyncOutlined, BLUE],
  sound: [SoundOutlined, PINK],
  number: [NumberOutlined, GREY],
  aim: [AimOutlined, VIOLET],
  message: [MessageOutlined, VIOLET],
  tool: [ToolOutlined, VIOLET],
  audit: [AuditOutlined, GREEN],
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
