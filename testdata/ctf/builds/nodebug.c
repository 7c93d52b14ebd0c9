int undescribed;
