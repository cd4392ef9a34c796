import { useText as useAppText } from "@/app/text";
import { Page } from "@/ui/Page";

export function SourcesPage() {
  return <Page title={useAppText()("sources")}>{null}</Page>;
}
