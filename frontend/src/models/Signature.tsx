import { Fragment } from "react";
import { Section } from "@/ui/Page";
import styles from "./models.module.css";
import type { Version } from "./queries";
import { useText } from "./text";
import { tensorText } from "./wording";

export function Signature({ version: { signature, adapter, framework } }: { version: Version }) {
  const t = useText();
  const none = framework === "other" ? "notServable" : framework === "transformers" ? "chat" : "unknown";
  return (
    <Section title={t("signature.title")}>
      {adapter && (
        <p className={styles.note}>{t("signature.adapter", { base: adapter.base ?? t("signature.unnamed") })}</p>
      )}
      {signature ? (
        (["inputs", "outputs"] as const).map((side) => (
          <Fragment key={side}>
            <h3 className={styles.group}>{t(side)}</h3>
            <ul className={styles.rows} aria-label={t(side)}>
              {signature[side].map((tensor) => (
                <li key={tensor.name}>
                  <span className="truncate" title={tensor.name}>
                    {tensor.name}
                  </span>
                  <span className="mono quiet" title={t("signature.anySize")}>
                    {tensorText(tensor)}
                  </span>
                </li>
              ))}
            </ul>
          </Fragment>
        ))
      ) : (
        <p className={styles.note}>{t(`signature.${none}`)}</p>
      )}
    </Section>
  );
}
