import { CompressOutlined, FileImageOutlined, ZoomInOutlined, ZoomOutOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { type ComponentProps, type ReactNode, type RefObject, useRef, useState } from "react";
import { Empty } from "@/ui/states";
import type { Item } from "../queries";
import type { Point, Size } from "./geometry";
import { useKeys } from "./keys";
import styles from "./editors.module.css";
import { useBenchText } from "./text";
import { useZoom } from "./useZoom";

const STEP = 1.5;

export const sizeOf = ({ width, height }: Item): Size => ({ width: width ?? 1, height: height ?? 1 });

interface PictureProps extends ComponentProps<"div"> {
  item: Item;
  /** Gets the element that is exactly as large as the image, and holds the children. */
  frame: RefObject<HTMLDivElement | null>;
  /** Where in the window the keys should zoom. By default, in the middle. */
  focus?: () => Point | undefined;
}

/** An image that can be zoomed. Other properties go to the sheet that it lies on. */
export function Picture({ item, frame, focus, children, ...sheet }: PictureProps) {
  const [t, view, image] = [useBenchText(), useRef<HTMLDivElement>(null), sizeOf(item)];
  const { scale, fitted, zoomBy, reset } = useZoom(view, frame, image);
  const [broken, setBroken] = useState(false);
  const [closer, further] = [() => zoomBy(STEP, focus?.()), () => zoomBy(1 / STEP, focus?.())];
  useKeys({ "+": closer, "=": closer, "-": further });
  const tool = (name: "zoomIn" | "zoomOut" | "fit", icon: ReactNode, onClick: () => void, disabled = false) => (
    <Button type="text" size="small" aria-label={t(name)} {...{ icon, onClick, disabled }} />
  );
  if (broken) return <Empty icon={<FileImageOutlined />} title={t("broken")} description={item.path} />;
  return (
    <div className={styles.picture}>
      <div ref={view} className={styles.view} data-stage tabIndex={-1}>
        <div className={styles.sheet} {...sheet}>
          <div
            ref={frame}
            className={styles.frame}
            style={{ width: image.width * scale, height: image.height * scale }}
          >
            <img
              src={item.url ?? undefined}
              alt={item.path ?? ""}
              draggable={false}
              style={{ imageRendering: scale > 3 ? "pixelated" : undefined }}
              onError={() => setBroken(true)}
            />
            {children}
          </div>
        </div>
      </div>
      <div className={styles.zoom}>
        {tool("zoomOut", <ZoomOutOutlined />, further, fitted)}
        <span className="numeric">{Math.round(scale * 100)}%</span>
        {tool("zoomIn", <ZoomInOutlined />, closer)}
        {tool("fit", <CompressOutlined />, reset, fitted)}
      </div>
    </div>
  );
}
