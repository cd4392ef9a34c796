import {
  CodeOutlined,
  DisconnectOutlined,
  FileImageOutlined,
  FileOutlined,
  FileTextOutlined,
  FileUnknownOutlined,
  FileZipOutlined,
  FolderFilled,
  TableOutlined,
} from "@ant-design/icons";
import type { Entry } from "./places";

const BY_SUFFIX = [
  [/\.(csv|tsv|parquet|xlsx?)$/i, TableOutlined, "var(--success)"],
  [/\.(png|jpe?g|gif|webp|bmp|avif|svg)$/i, FileImageOutlined, "var(--warning)"],
  [/\.(zip|tar|t?gz|bz2|xz|zst)$/i, FileZipOutlined, "var(--quiet)"],
  [/\.(py|sh|jsonl?|ya?ml|toml|ipynb|sql|r)$/i, CodeOutlined, "var(--accent)"],
  [/\.(txt|md|log|pdf|html?)$/i, FileTextOutlined, "var(--quiet)"],
] as const;
const BY_KIND = {
  folder: [FolderFilled, "var(--accent)"],
  file: [FileOutlined, "var(--quiet)"],
  link: [DisconnectOutlined, "var(--faint)"],
  special: [FileUnknownOutlined, "var(--faint)"],
} as const;

export function EntryIcon({ entry }: { entry: Pick<Entry, "name" | "kind"> }) {
  const known = entry.kind === "file" ? BY_SUFFIX.find(([suffix]) => suffix.test(entry.name)) : undefined;
  const [Icon, color] = known ? ([known[1], known[2]] as const) : BY_KIND[entry.kind];
  return <Icon aria-hidden style={{ color, fontSize: 17, flex: "none" }} />;
}
