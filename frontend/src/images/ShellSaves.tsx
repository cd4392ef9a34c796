import { SaveOutlined } from "@ant-design/icons";
import { Button, Input } from "antd";
import { useState } from "react";
import { Dialog } from "@/ui/Dialog";
import { fieldError } from "@/ui/errors";
import { FormDialog } from "@/ui/FormDialog";
import { FormField } from "@/ui/FormField";
import { useCommonText } from "@/ui/text";
import { BuildBanner, BuildLog } from "./BuildState";
import { CancelButton } from "./buttons";
import { type Destination, DESTINATION_FIELDS, DestinationFields } from "./DestinationFields";
import styles from "./images.module.css";
import { type Build, isUnderWay, useLiveBuild, useSave, useShell } from "./queries";
import { Readiness } from "./Readiness";
import { recipeOf } from "./recipes";
import { linesOf, shortName } from "./references";
import { useText } from "./text";
import { UnsavedChanges } from "./UnsavedChanges";

export function SaveButton({ shell }: { shell: string }) {
  const t = useText();
  const known = useShell(shell).data;
  const last = known?.last_save;
  const [saving, setSaving] = useState(false);
  return (
    <>
      <Button
        type="primary"
        icon={<SaveOutlined aria-hidden />}
        disabled={!known || Boolean(last && isUnderWay(last))}
        onClick={() => setSaving(true)}
      >
        {t("save.action")}
      </Button>
      {saving && known && (
        <SaveDialog
          shell={shell}
          base={known.base}
          name={last?.name ?? known.suggested_name}
          excluded={(last && recipeOf(last).exclude) ?? []}
          onClose={() => setSaving(false)}
        />
      )}
    </>
  );
}

interface SaveDialogProps {
  shell: string;
  base: string;
  name: string;
  excluded: string[];
  onClose: () => void;
}

function SaveDialog({ shell, base, name, excluded, onClose }: SaveDialogProps) {
  const t = useText();
  const common = useCommonText();
  const saving = useSave(shell);
  const [destination, setDestination] = useState<Destination>({ name });
  const [exclude, setExclude] = useState(excluded.join("\n"));
  return (
    <FormDialog
      width={580}
      title={t("save.title")}
      okText={common("save")}
      request={saving}
      fields={[...DESTINATION_FIELDS, "exclude"]}
      incomplete={!destination.name}
      onSubmit={() => saving.mutate({ ...destination, exclude: linesOf(exclude) }, { onSuccess: onClose })}
      onClose={onClose}
    >
      <div className={styles.stack}>
        <p className="quiet">{t("save.help", { base: shortName(base) })}</p>
        <Readiness />
        <UnsavedChanges shell={shell} />
      </div>
      <DestinationFields value={destination} onChange={setDestination} refusal={saving.error} />
      <FormField label={t("save.exclude")} error={fieldError(saving.error, "exclude")} help={t("save.excludeHelp")}>
        <Input.TextArea
          className={styles.lines}
          spellCheck={false}
          autoSize={{ minRows: 1, maxRows: 6 }}
          placeholder="/root/.cache"
          value={exclude}
          onChange={({ target }) => setExclude(target.value)}
        />
      </FormField>
    </FormDialog>
  );
}

/** The progress or the outcome of a shell's latest save. */
export function LastSave({ shell }: { shell: string }) {
  const last = useShell(shell).data?.last_save;
  return last && <FollowedSave key={last.id} known={last} />;
}

function FollowedSave({ known }: { known: Build }) {
  const t = useText();
  const { build, log } = useLiveBuild(known);
  const [showsLog, setShowsLog] = useState(false);
  return (
    <>
      <BuildBanner build={build}>
        <Button size="small" type="link" onClick={() => setShowsLog(true)}>
          {t("showLog")}
        </Button>
        {isUnderWay(build) && <CancelButton build={build} size="small" />}
      </BuildBanner>
      {showsLog && (
        <Dialog width={880} title={shortName(build.reference)} footer={null} onCancel={() => setShowsLog(false)}>
          <div className={`panel ${styles.logBox}`}>
            <BuildLog build={build} text={log} />
          </div>
        </Dialog>
      )}
    </>
  );
}
