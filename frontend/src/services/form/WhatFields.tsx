import { Segmented } from "antd";
import type { Place } from "@/workloads/queries";
import { type Editing, type Server, type SpecDraft, withServer } from "./draft";
import styles from "./form.module.css";
import { ModelFields } from "./ModelFields";
import { PlainFields } from "./SpecFields";
import { useFormText } from "./text";

/** What a revision runs: a model, or an image or a command. */
export function WhatFields(props: Editing<SpecDraft> & { places: Place[] }) {
  const t = useFormText();
  const { value, onChange } = props;
  const isPlain = value.server === "plain";
  return (
    <>
      <Segmented<Server>
        block
        aria-label={t("kind.title")}
        className={styles.choice}
        value={isPlain ? "plain" : "cubeyard"}
        options={(["cubeyard", "plain"] as const).map((each) => ({ value: each, label: t(`kind.${each}`) }))}
        onChange={(server) => onChange(withServer(value, server))}
      />
      {isPlain && <PlainFields {...props} />}
      <ModelFields {...props} />
    </>
  );
}
