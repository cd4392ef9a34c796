import { DownloadOutlined } from "@ant-design/icons";
import { useMutation } from "@tanstack/react-query";
import { Button } from "antd";
import { useReportError } from "@/ui/errors";
import { useText } from "./text";

const TIME_TO_SAVE_MS = 60_000;

/** Not a link, so that a refusal shows as a message and is not saved as the file. */
export function CsvButton({
  fileName,
  read,
  disabled,
}: {
  fileName: string;
  read: () => Promise<Blob>;
  disabled?: boolean;
}) {
  const t = useText();
  const download = useMutation({
    mutationFn: read,
    onError: useReportError(),
    onSuccess: (content) => {
      const href = URL.createObjectURL(content);
      Object.assign(document.createElement("a"), { href, download: fileName }).click();
      setTimeout(() => URL.revokeObjectURL(href), TIME_TO_SAVE_MS);
    },
  });
  return (
    <Button
      icon={<DownloadOutlined aria-hidden />}
      disabled={disabled}
      loading={download.isPending}
      onClick={() => download.mutate()}
    >
      {t("exportCsv")}
    </Button>
  );
}
