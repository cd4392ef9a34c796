import { SoundOutlined } from "@ant-design/icons";
import { useRef, useState } from "react";
import { Empty } from "@/ui/states";
import type { Item, Labelling } from "../queries";
import styles from "./editors.module.css";
import { arrows, useKeys } from "./keys";
import { Picture } from "./Picture";
import { useBenchText } from "./text";

const SEEK_SECONDS = 3;

interface ContentProps {
  item: Item;
  medium: Labelling["medium"];
}

/** An item that is given classes as a whole. */
export function Content({ item, medium }: ContentProps) {
  const frame = useRef<HTMLDivElement>(null);
  if (medium === "image") return <Picture item={item} frame={frame} />;
  if (medium === "audio") return <Sound item={item} />;
  return (
    <div className={styles.reading} data-stage tabIndex={-1}>
      <div className={styles.text} dir="auto" data-passage>
        {item.text}
      </div>
    </div>
  );
}

function Sound({ item }: { item: Item }) {
  const [t, player] = [useBenchText(), useRef<HTMLAudioElement>(null)];
  const [broken, setBroken] = useState(false);
  function toggle() {
    // Playing is also refused when the next item comes first. A bad file has its own event.
    if (player.current?.paused) player.current.play().catch(() => undefined);
    else player.current?.pause();
  }
  const { arrowleft, arrowright } = arrows(([direction]) => {
    if (player.current) player.current.currentTime += direction * SEEK_SECONDS;
  });
  useKeys({ " ": toggle, arrowleft, arrowright });
  return (
    <div className={styles.listening} data-stage tabIndex={-1}>
      <Empty icon={<SoundOutlined />} title={broken ? t("broken") : item.path}>
        <audio
          ref={player}
          controls
          preload="auto"
          src={item.url ?? undefined}
          tabIndex={-1}
          // With the focus, the player would keep the keys to itself.
          onFocus={({ currentTarget }) => currentTarget.blur()}
          onError={() => setBroken(true)}
        />
      </Empty>
    </div>
  );
}

/** Loads what comes next, so that it is there when its turn comes. */
export function Ahead({ item: { url }, medium }: ContentProps) {
  if (!url || medium === "text") return null;
  return medium === "image" ? <img hidden src={url} alt="" /> : <audio hidden preload="auto" src={url} />;
}
