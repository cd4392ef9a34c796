import { Select } from "antd";
import { useState } from "react";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { useModel, useSetAliases, type VersionSummary } from "./queries";
import { useText } from "./text";

const USUAL = ["production", "staging"];

interface AliasFieldProps {
  value: string[];
  onChange: (aliases: string[]) => void;
  /** The model's aliases that name other versions. */
  taken?: [string, number][];
  error?: string;
}

export function AliasField({ value, onChange, taken = [], error }: AliasFieldProps) {
  const t = useText();
  const moves = taken
    .filter(([alias]) => value.includes(alias))
    .map(([alias, number]) => t("alias.moves", { alias, number }));
  const offered = [...new Set([...taken.map(([alias]) => alias), ...USUAL])];
  const [open, setOpen] = useState(false);
  return (
    <FormField label={t("aliases")} error={error} help={[...moves, t("alias.help")].join(" ")}>
      <Select
        mode="tags"
        value={value}
        options={offered.map((alias) => ({ value: alias }))}
        tokenSeparators={[","]}
        open={open}
        onOpenChange={setOpen}
        onSelect={() => setOpen(false)} // or the list would cover the dialog's buttons
        onChange={onChange}
      />
    </FormField>
  );
}

export function AliasDialog({ version, onClose }: { version: VersionSummary; onClose: () => void }) {
  const [t, common, saving] = [useText(), useCommonText(), useSetAliases(version)];
  const [aliases, setAliases] = useState(version.aliases);
  const taken = Object.entries(useModel(version.model).data?.aliases ?? {}).filter(
    ([, number]) => number !== version.number,
  );
  return (
    <FormDialog
      title={t("alias.title", { name: version.reference })}
      okText={common("save")}
      request={saving}
      fields={[]}
      onSubmit={() => saving.mutate(aliases, { onSuccess: onClose })}
      onClose={onClose}
    >
      <AliasField value={aliases} onChange={setAliases} taken={taken} />
    </FormDialog>
  );
}
