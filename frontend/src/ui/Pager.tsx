import { LeftOutlined, RightOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useRef } from "react";
import { useCommonText } from "./text";
import styles from "./ui.module.css";

interface PagerProps {
  cursor: string | null | undefined;
  next: string | null | undefined;
  onChange: (cursor: string | undefined) => void;
}

/** Paging by cursor. From a page that was opened by its address, "Previous" leads to the first. */
export function Pager({ cursor, next, onChange }: PagerProps) {
  const t = useCommonText();
  const before = useRef(new Map<string, string | undefined>());
  if (!cursor && !next) return null;

  function forward(to: string) {
    before.current.set(to, cursor ?? undefined);
    onChange(to);
  }

  return (
    <div className={styles.pager}>
      <Button
        icon={<LeftOutlined aria-hidden />}
        disabled={!cursor}
        onClick={() => cursor && onChange(before.current.get(cursor))}
      >
        {t("previous")}
      </Button>
      <Button
        icon={<RightOutlined aria-hidden />}
        iconPlacement="end"
        disabled={!next}
        onClick={() => next && forward(next)}
      >
        {t("next")}
      </Button>
    </div>
  );
}
