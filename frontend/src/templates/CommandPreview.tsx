import { Fragment } from "react";
import { resolve, type Piece, type Values } from "./commands";
import type { TemplateSpec } from "./spec";
import styles from "./templates.module.css";
import { useText } from "./text";

/** What a task would run with these values. */
export function CommandPreview({ spec, values }: { spec: TemplateSpec; values: Values }) {
  const t = useText();
  if (spec.kind === "approval" || spec.kind === "search")
    return <p className={styles.note}>{t(`${spec.kind}RunsNothing`)}</p>;
  const words = (spec.command ?? []).flatMap((part) => resolve(part, spec, values));
  const variables = Object.entries(spec.environment ?? {}).flatMap(([name, part]) => {
    const yielded = resolve(part, spec, values);
    return yielded.length ? [{ name, pieces: yielded.flat() }] : [];
  });
  const isFlag = (word: Piece[] = []) => !word[0]?.from && word[0]?.text.startsWith("--");
  if (!words.length && !variables.length) return <p className={styles.note}>{t("noCommand")}</p>;
  return (
    <pre className={styles.command} tabIndex={0} aria-label={t("command")}>
      {variables.map(({ name, pieces }) => (
        <Fragment key={name}>
          <span className="quiet">{name}=</span>
          <Word pieces={pieces} />
          {"\n"}
        </Fragment>
      ))}
      {spec.use_entrypoint && <span className="quiet">‹{t("entrypoint")}›</span>}
      {words.map((pieces, at) => (
        <Fragment key={at}>
          {at || spec.use_entrypoint ? (isFlag(pieces) ? "\n  " : " ") : ""}
          <Word pieces={pieces} />
        </Fragment>
      ))}
    </pre>
  );
}

/** The quotes only show where a word ends. No shell reads it. */
function Word({ pieces }: { pieces: Piece[] }) {
  const whole = pieces.map(({ text }) => text).join("");
  const quote = /^$|\s/.test(whole) && <span className={styles.quote}>'</span>;
  return (
    <>
      {quote}
      {pieces.map(({ text, from }, at) => (
        <span key={at} data-from={from}>
          {text}
        </span>
      ))}
      {quote}
    </>
  );
}
