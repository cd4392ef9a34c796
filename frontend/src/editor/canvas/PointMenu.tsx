import { Dropdown, type MenuProps } from "antd";
import { createPortal } from "react-dom";
import type { Point } from "../model/types";

export interface MenuAtPoint {
  at: Point;
  items: MenuProps["items"];
}

/** A menu that opens at a point of the window. */
export function PointMenu({ at, items, onClose }: MenuAtPoint & { onClose: () => void }) {
  return createPortal(
    <Dropdown
      key={`${at.x} ${at.y}`}
      open
      autoFocus
      trigger={["click"]}
      menu={{ items, style: { maxHeight: 380, overflow: "auto" } }}
      onOpenChange={onClose}
    >
      <span style={{ position: "fixed", left: at.x, top: at.y, width: 1, height: 1 }} />
    </Dropdown>,
    document.body,
  );
}
