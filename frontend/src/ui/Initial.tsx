import { SERIES } from "@/app/palette";
import styles from "./ui.module.css";

/** A name's first character, on a colour that the name picks. */
export function Initial({ name, round }: { name: string; round?: boolean }) {
  const characters = [...name];
  const hash = characters.reduce((sum, character) => sum + (character.codePointAt(0) ?? 0), 0);
  const background = SERIES[hash % SERIES.length];
  return (
    <span aria-hidden className={styles.initial} style={{ background, borderRadius: round ? "50%" : 7 }}>
      {characters[0]?.toUpperCase()}
    </span>
  );
}
