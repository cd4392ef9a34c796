import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useRef } from "react";
import styles from "./runs.module.css";

interface VirtualListProps<Item> {
  items: readonly Item[];
  label: string;
  rowHeight: number;
  /** Rows may be higher than `rowHeight`, and are measured. */
  uneven?: boolean;
  children: (item: Item) => ReactNode;
}

/** Fills its parent, and draws only the rows on the screen. */
export function VirtualList<Item>({ items, label, rowHeight, uneven, children }: VirtualListProps<Item>) {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 10,
    useFlushSync: false,
  });
  return (
    <div ref={scroller} className={styles.scroller} tabIndex={0}>
      <div role="list" aria-label={label} style={{ position: "relative", height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => (
          <div
            key={index}
            role="listitem"
            aria-posinset={index + 1}
            aria-setsize={items.length}
            data-index={index}
            ref={uneven ? rows.measureElement : undefined}
            style={{ position: "absolute", top: start, width: "100%", height: uneven ? undefined : rowHeight }}
          >
            {children(items[index] as Item)}
          </div>
        ))}
      </div>
    </div>
  );
}
