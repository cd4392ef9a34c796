import { useText as useAppText } from "@/app/text";
import { Page } from "@/ui/Page";

export function FeaturesPage() {
  return <Page title={useAppText()("features")}>{null}</Page>;
}
