import {
  BlockOutlined,
  BookOutlined,
  BuildOutlined,
  CodeOutlined,
  LaptopOutlined,
  LineChartOutlined,
} from "@ant-design/icons";
import { SERIES } from "@/app/palette";
import { useText } from "./text";
import styles from "./workloads.module.css";

const [BLUE, ORANGE, GREEN, PINK, VIOLET, , , GREY] = SERIES;
const LOOKS = {
  jupyterlab: [BookOutlined, ORANGE],
  vscode: [LaptopOutlined, BLUE],
  tensorboard: [LineChartOutlined, PINK],
  terminal: [CodeOutlined, GREEN],
  "image-shell": [BlockOutlined, VIOLET],
  "image-build": [BuildOutlined, GREY],
} as const;
const isKnown = (kind: string): kind is keyof typeof LOOKS => Object.hasOwn(LOOKS, kind);

export const NOTEBOOKS = ["jupyterlab", "vscode"] as const;
export type NotebookKind = (typeof NOTEBOOKS)[number];
export const isNotebook = (kind: string) => NOTEBOOKS.some((each) => each === kind);
/** Those that are a page in the browser. */
export const hasProgram = (kind: string) => isNotebook(kind) || kind === "tensorboard";

export function useKindName(): (kind: string) => string {
  const t = useText();
  return (kind) => (isKnown(kind) ? t(`kind.${kind}`) : kind);
}

export function KindIcon({ kind, size = 32 }: { kind: string; size?: number }) {
  const [Icon, color] = LOOKS[isKnown(kind) ? kind : "image-build"];
  return (
    <span aria-hidden className={styles.kind} style={{ color, width: size, height: size, fontSize: size / 2 }}>
      <Icon />
    </span>
  );
}
