import { DownloadOutlined } from "@ant-design/icons";
import { useMutation } from "@tanstack/react-query";
import { Button } from "antd";
import { saveAs } from "@/ui/download";
import { useReportError } from "@/ui/errors";
import { useText } from "./text";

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
    onSuccess: (content) => saveAs(content, fileName),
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
