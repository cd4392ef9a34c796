import { DownloadOutlined } from "@ant-design/icons";
import { Button, Dropdown } from "antd";
import { useProject } from "@/app/session";
import { useOperation } from "@/operations/queries";
import { useReportError } from "@/ui/errors";
import { useCommonText } from "@/ui/text";
import { useContentUrl, usePrepareCsv, type Version } from "./queries";
import { useText } from "./text";

const save = (href: string) => Object.assign(document.createElement("a"), { href, download: "" }).click();

export function DownloadButton({ version }: { version: Version }) {
  const [t, common, url, report] = [useText(), useCommonText(), useContentUrl(version), useReportError()];
  const preparing = usePrepareCsv(version);
  const saveCsv = () => save(url("table", { format: "csv" }));
  const { busy } = useOperation(useProject().name, preparing.data?.id, {
    onEnded: ({ failure }) => (failure ? report(failure.message) : saveCsv()),
  });
  const icon = <DownloadOutlined aria-hidden />;
  if (version.kind === "media") {
    return (
      <Button icon={icon} href={url("archive")} download>
        {common("download")}
      </Button>
    );
  }
  const items = [
    {
      key: "csv",
      label: "CSV",
      onClick: version.has_csv ? saveCsv : () => preparing.mutate(undefined, { onError: report }),
    },
    { key: "parquet", label: "Parquet", onClick: () => save(url("table")) },
    { key: "files", label: t("originals"), onClick: () => save(url("archive")) },
  ];
  return (
    <Dropdown autoFocus trigger={["click"]} menu={{ items }}>
      <Button icon={icon} loading={preparing.isPending || busy}>
        {common("download")}
      </Button>
    </Dropdown>
  );
}
