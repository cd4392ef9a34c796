import { Checkbox } from "antd";
import { useId } from "react";
import { useMe, useProject } from "@/app/session";
import { Section } from "@/ui/Page";
import { Field } from "../Field";
import { useJobTemplates, type OwnScope } from "../queries";
import { compareCategories } from "../spec";
import { ICON_NAMES, TemplateIcon } from "../TemplateIcon";
import { useText } from "../text";
import { TextField } from "./controls";
import { useEditing } from "./editing";
import styles from "./form.module.css";
import { useFormText } from "./text";

export function nameFrom(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.join("-")].slice(0, 64).join("");
}

interface BasicsProps {
  isNew: boolean;
  scope: OwnScope;
  onScope: (scope: OwnScope) => void;
}

export function Basics({ isNew, scope, onScope }: BasicsProps) {
  const [t, words] = [useFormText(), useText()];
  const group = useId();
  const { draft, change } = useEditing();
  const isAdmin = useMe().is_admin;
  const known = useJobTemplates(useProject().name).data?.flatMap(({ spec }) => spec.category || []);
  // The name follows the title until it is given one of its own.
  const nameFollows = isNew && draft.name === nameFrom(draft.title ?? "");
  return (
    <Section title={t("basics")}>
      <div className={`${styles.body} ${styles.grid}`}>
        <TextField
          autoFocus={isNew}
          label={t("title")}
          path={["title"]}
          placeholder={t("titleExample")}
          value={draft.title}
          onChange={(title) => change({ title, ...(nameFollows && { name: nameFrom(title) }) })}
        />
        <TextField
          mono
          required
          disabled={!isNew}
          label={t("name")}
          path={["name"]}
          value={draft.name}
          onChange={(name) => change({ name })}
        />
        <TextField
          label={words("category")}
          path={["category"]}
          suggestions={[...new Set(known)].toSorted(compareCategories)}
          value={draft.category}
          onChange={(category) => change({ category })}
        />
        <TextField
          lines
          wide
          label={t("description")}
          path={["description"]}
          value={draft.description}
          onChange={(description) => change({ description })}
        />
        <Field wide label={t("icon")}>
          <div role="radiogroup" aria-label={t("icon")} className={styles.icons}>
            {ICON_NAMES.map((icon) => (
              <label key={icon}>
                <input
                  type="radio"
                  name={group}
                  aria-label={icon}
                  checked={icon === (draft.icon ?? "block")}
                  onChange={() => change({ icon })}
                />
                <TemplateIcon spec={{ icon }} />
              </label>
            ))}
          </div>
        </Field>
        {isNew && isAdmin && (
          <Checkbox
            checked={scope === "shared"}
            onChange={(event) => onScope(event.target.checked ? "shared" : "project")}
          >
            {words("share")}
          </Checkbox>
        )}
      </div>
    </Section>
  );
}
