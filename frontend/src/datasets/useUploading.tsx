import { UploadOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useState } from "react";
import { useCan } from "@/app/session";
import { useDrop } from "@/files/dropping";
import { useReportError } from "@/ui/errors";
import { useNeedsRole } from "@/ui/role";
import type { Dataset, Upload } from "./queries";
import { useText } from "./text";
import { type Beginning, UploadDialog } from "./UploadDialog";

/** The ways to open the dialog: of a new dataset, or of a new version of this one. */
export function useUploading(dataset?: Dataset) {
  const t = useText();
  const [beginning, begin] = useState<Beginning>();
  const drop = useDrop(useCan("developer") ? (files) => begin({ files }) : undefined, useReportError());
  const button = (
    <Button type="primary" icon={<UploadOutlined aria-hidden />} onClick={() => begin({})} {...useNeedsRole()}>
      {t(dataset ? "upload.newVersion" : "upload.newDataset")}
    </Button>
  );
  const dialog = beginning && <UploadDialog dataset={dataset} {...beginning} onClose={() => begin(undefined)} />;
  return { button, dialog, drop, resume: (earlier: Upload) => begin({ earlier }) };
}
