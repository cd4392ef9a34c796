import { useText as useAppText } from "@/app/text";
import { Page } from "@/ui/Page";

export function DatasetsPage() {
  return <Page title={useAppText()("datasets")}>{null}</Page>;
}
