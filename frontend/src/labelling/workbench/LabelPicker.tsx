import { CheckOutlined } from "@ant-design/icons";
import { Input } from "antd";
import { type KeyboardEvent, useState } from "react";
import { LabelName, ModelMark, tint } from "../marks";
import type { Annotation, Label, Labelling } from "../queries";
import { Key } from "./KeyHelp";
import { focusStage, useKeys } from "./keys";
import { useBenchText } from "./text";
import styles from "./workbench.module.css";

/** With more labels than digits, the search shows without being asked for. */
const FEW = 10;

interface LabelPickerProps {
  labelling: Labelling;
  annotations: Annotation[];
  active: Label | undefined;
  readOnly: boolean;
  onChoose: (label: Label) => void;
}

export function LabelPicker({ labelling, annotations, active, readOnly, onChoose }: LabelPickerProps) {
  const [t, { labels, task, several, instructions }] = [useBenchText(), labelling];
  const [search, setSearch] = useState<string>();
  const wanted = search?.trim().toLowerCase() ?? "";
  const exact = ({ name }: Label) => Number(name.toLowerCase() === wanted);
  const found = labels.filter(({ name }) => name.toLowerCase().includes(wanted)).sort((a, b) => exact(b) - exact(a));
  const own = labels.flatMap((label) => (label.key ? [[label.key, () => onChoose(label)] as const] : []));
  useKeys(readOnly ? {} : { ...Object.fromEntries(own), "/": () => setSearch("") });

  function finish(label?: Label) {
    if (label) onChoose(label);
    setSearch(undefined);
    focusStage();
  }

  function onSearchKey(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault(); // or the same Enter would go on to submit the item
    finish(event.key === "Enter" ? found[0] : undefined);
  }

  return (
    <>
      {instructions && (
        <section>
          <h3>{t("instructions")}</h3>
          <p className={styles.instructions}>{instructions}</p>
        </section>
      )}
      <section role="group" aria-label={t("labels")}>
        <h3>{t(task !== "classes" ? "labels" : several ? "anyLabels" : "oneLabel")}</h3>
        {(search !== undefined || labels.length > FEW) && (
          <Input
            className={styles.search}
            ref={(input) => void (search !== undefined && input?.focus())}
            aria-label={t("keys.find")}
            placeholder={t("keys.find")}
            value={search ?? ""}
            onChange={({ target }) => setSearch(target.value)}
            onKeyDown={onSearchKey}
          />
        )}
        {!found.length && <p className="quiet">{t(labels.length ? "noLabelFound" : "noLabels")}</p>}
        <div className={styles.labels}>
          {found.map((label) => {
            const given = task === "classes" ? annotations.find((each) => each.label === label.id) : undefined;
            const pressed = task === "classes" ? Boolean(given) : !readOnly && label.id === active?.id;
            return (
              <button
                key={label.id}
                className={styles.label}
                style={tint(label)}
                aria-pressed={pressed}
                aria-keyshortcuts={label.key ?? undefined}
                data-source={given?.source}
                disabled={readOnly}
                onClick={() => finish(label)}
              >
                <LabelName label={label} />
                {given && <ModelMark annotation={given} />}
                {given && given.source !== "model" && <CheckOutlined aria-hidden />}
                {label.key && <Key>{label.key}</Key>}
              </button>
            );
          })}
        </div>
      </section>
    </>
  );
}
